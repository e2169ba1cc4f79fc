#include "analysis/suppression.h"

#include <fnmatch.h>

#include "base/containers.h"
#include "base/text.h"

enum key {
    KEY_ID,
    KEY_FINGERPRINT,
    KEY_FUNCTION,
    KEY_FILE,
    KEY_LIBRARY,
    KEY_COUNT
};

static const char *const KEY_NAMES[KEY_COUNT] = {"id", "fingerprint", "function", "file", "library"};

struct term {
    enum key key;
    char *pattern;
};

/* A name such as operator[] must match itself. */
static bool fits(const char *pattern, const char *name)
{
    return name && (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0);
}

/* A pattern without a slash is for the name alone, or test* would match all of /home/me/tests. */
static bool fits_path(const char *pattern, const char *path)
{
    if (!path)
        return false;
    if (!strchr(pattern, '/'))
        return fits(pattern, path_leaf(path));
    if (strncmp(pattern, "./", strlen("./")) == 0)
        pattern += strlen("./");
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        if (fits(pattern, slash + 1))
            return true;
    }
    return fits(pattern, path);
}

static bool fits_library(const char *pattern, const char *path)
{
    char *with_version = text_format("%s.[0-9]*", pattern);
    bool found = fits_path(pattern, path) || fits_path(with_version, path);
    free(with_version);
    return found;
}

static bool fits_frame(const struct term *term, const struct frame *frame)
{
    if (term->key == KEY_FUNCTION)
        return fits(term->pattern, frame->function);
    if (term->key == KEY_FILE)
        return fits_path(term->pattern, frame->file);
    return fits_library(term->pattern, frame->module);
}

static bool term_matches(const struct term *term, const struct finding *finding,
                         const struct location *location)
{
    if (term->key == KEY_ID)
        return fits(term->pattern, finding->id);
    if (term->key == KEY_FINGERPRINT)
        return strcasecmp(term->pattern, finding->fingerprint) == 0;
    FOR_EACH (frame, location->stack) {
        if (fits_frame(term, frame))
            return true;
    }
    return fits_frame(term, &location->place);
}

static bool matches_at(const struct suppression *rule, const struct finding *finding,
                       const struct location *location)
{
    FOR_EACH (term, rule->terms) {
        if (!term_matches(term, finding, location))
            return false;
    }
    return rule->terms != NULL;
}

bool suppression_matches(const struct suppression *rule, const struct finding *finding)
{
    static const struct location NOWHERE;
    FOR_EACH (location, finding->locations) {
        if (matches_at(rule, finding, location))
            return true;
    }
    return !finding->locations && matches_at(rule, finding, &NOWHERE);
}

static bool fits_some_id(const char *pattern)
{
    for (size_t id = 0; id < FINDING_ID_COUNT; id++) {
        if (fits(pattern, FINDING_KINDS[id].id))
            return true;
    }
    return false;
}

static int check_term(const struct term *term, struct error *problem)
{
    const char *pattern = term->pattern;
    if (!pattern[0])
        return fail(problem, "%s= has no value", KEY_NAMES[term->key]);
    if (term->key == KEY_ID && !fits_some_id(pattern))
        return fail(problem, "no finding is called '%s'; `parlens explain` lists them", pattern);
    size_t digits = strspn(pattern, "0123456789abcdefABCDEF");
    if (term->key == KEY_FINGERPRINT && (digits != FINGERPRINT_DIGITS || pattern[digits]))
        return fail(problem, "a fingerprint has %d hexadecimal digits, unlike '%s'", FINGERPRINT_DIGITS,
                    pattern);
    return 0;
}

/* Returns KEY_COUNT unless the cursor is at "KEY=", which it then passes. */
static enum key read_key(const char **cursor)
{
    size_t length = strcspn(*cursor, "= ");
    for (enum key key = 0; key < KEY_COUNT && (*cursor)[length] == '='; key++) {
        if (strlen(KEY_NAMES[key]) == length && strncmp(*cursor, KEY_NAMES[key], length) == 0) {
            *cursor += length + 1;
            return key;
        }
    }
    return KEY_COUNT;
}

static int read_term(struct suppression *rule, const char **cursor, struct error *problem)
{
    enum key key = read_key(cursor);
    if (key == KEY_COUNT)
        return fail(problem,
                    "expected id=, fingerprint=, function=, file= or library=, not '%.*s' (a pattern with a "
                    "space needs double quotes)",
                    (int)strcspn(*cursor, " "), *cursor);
    bool is_quoted = **cursor == '"';
    const char *start = *cursor + is_quoted;
    size_t length = strcspn(start, is_quoted ? "\"" : " ");
    if (is_quoted && !start[length])
        return fail(problem, "the quote after %s= is never closed", KEY_NAMES[key]);
    *cursor = start + length + is_quoted;
    if (**cursor && **cursor != ' ')
        return fail(problem, "a space must follow the closing quote of %s=", KEY_NAMES[key]);
    arrput(rule->terms, ((struct term){key, text_format("%.*s", (int)length, start)}));
    return check_term(&arrlast(rule->terms), problem);
}

int suppression_parse(struct suppression *rule, const char *file, int line, const char *text,
                      struct error *err)
{
    *rule = (struct suppression){.origin = {.file = text_copy(file), .line = line}};
    const char *start = text + strspn(text, " ");
    const char *end = start;
    for (const char *next = start; *next && *next != '#'; next = end + strspn(end, " ")) {
        struct error problem;
        end = next;
        if (read_term(rule, &end, &problem) < 0)
            return fail(err, "%s:%d: %s", file, line, problem.text);
    }
    rule->origin.text = text_format("%.*s", (int)(end - start), start);
    return 0;
}

void suppression_free(struct suppression *rule)
{
    FOR_EACH (term, rule->terms)
        free(term->pattern);
    arrfree(rule->terms);
    rule_origin_free(&rule->origin);
}
