#include "debug/language/pattern.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "base/text.h"
#include "debug/language/expression.h"
#include "debug/language/scanning.h"
#include "debug/language/value.h"

enum {
    DECIMAL = 10,
    MOST_INDICES = 256
};

static const struct index_range ANY_INDEX = {INT32_MIN, INT32_MAX};
static const char DIGITS[] = "0123456789";

static int read_natural(const char **text, const char *what, uint64_t most, uint64_t *number,
                        struct error *err)
{
    if (!isdigit((unsigned char)**text))
        return fail_expecting(what, *text, err);
    char *end = NULL;
    errno = 0;
    *number = strtoull(*text, &end, DECIMAL);
    if (errno || *number > most)
        return fail(err, "%s is at most %" PRIu64, what, most);
    *text = end;
    return 0;
}

static int add_range(struct pattern *pattern, struct index_range range, struct error *err)
{
    if (range.first > range.last)
        return fail(err, "the range %d..%d is empty; put the smaller end first", range.first, range.last);
    if (arrlen(pattern->ranges) == MOST_INDICES)
        return fail(err, "a name has at most %d indices", MOST_INDICES);
    arrput(pattern->ranges, range);
    return 0;
}

/* Channels */

bool pattern_starts_channel(const char *text)
{
    size_t length = *text == '*' ? 1 : strspn(text, "0123456789.");
    text += length;
    return length > 0 && take_token(&text, "->");
}

static int read_channel_part(const char **text, struct pattern *pattern, const char *what, struct error *err)
{
    if (take_token(text, "*"))
        return add_range(pattern, ANY_INDEX, err);
    uint64_t first = 0;
    if (read_natural(text, what, INT32_MAX, &first, err) < 0)
        return -1;
    uint64_t last = first;
    if (take_token(text, "..") && read_natural(text, what, INT32_MAX, &last, err) < 0)
        return -1;
    return add_range(pattern, (struct index_range){(int32_t)first, (int32_t)last}, err);
}

static int read_channel(const char **text, struct pattern *pattern, struct error *err)
{
    pattern->word = text_copy("message");
    if (read_channel_part(text, pattern, "a rank", err) < 0)
        return -1;
    if (!take_token(text, "->"))
        return fail_expecting("->", *text, err);
    if (read_channel_part(text, pattern, "a rank", err) < 0)
        return -1;
    if (take_token(text, ":"))
        return read_channel_part(text, pattern, "a tag", err);
    return add_range(pattern, ANY_INDEX, err);
}

/* Lines */

static bool starts_line(const char *text)
{
    size_t length = strcspn(text, " \t:[");
    return *text == '"' || text[length] == ':' || (length > 0 && strspn(text, DIGITS) == length);
}

static int read_line(const char **text, struct pattern *pattern, struct error *err)
{
    size_t length = strcspn(*text, " \t:[");
    if (**text == '"') {
        pattern->file = read_quoted(text, &length, err);
        if (!pattern->file)
            return -1;
    } else if (text_starts_with(*text + length, "::")) {
        return fail(err, "name a C++ function without its namespace or class, as `swap` for Grid::swap");
    } else if ((*text)[length] == ':') {
        pattern->file = text_format("%.*s", (int)length, *text);
        *text += length;
    }
    if (pattern->file && !*pattern->file)
        return fail(err, "the name of the file is missing before the colon");
    if (pattern->file && !take_token(text, ":"))
        return fail_expecting("a colon and a line", *text, err);
    uint64_t line = 0;
    if (read_natural(text, "a line's number", INT32_MAX, &line, err) < 0)
        return -1;
    pattern->line = (int)line;
    return line ? 0 : fail(err, "lines are counted from 1");
}

/* Names */

/* Whether no name stands between the bracket with which the text begins and its end. */
static bool is_constant_index(const char *text)
{
    int depth = 0;
    do {
        size_t length = word_length(text, false);
        const char *after = text + length;
        if ((length > 0 && !take_token(&after, "(")) || text_starts_with(text, "->"))
            return false;
        if (isdigit((unsigned char)*text))
            length = strspn(text, "0123456789abcdefABCDEFxX");
        if (*text == '"' || *text == '\'')
            length = quoted_length(text);
        depth += (*text == '[') - (*text == ']');
        text += length ? length : 1;
    } while (*text && depth > 0);
    return true;
}

static int read_index(const char **text, int32_t *index, struct error *err)
{
    struct expression *expression = expression_read(text, err);
    struct gate_value value = {0};
    int status = expression ? expression_evaluate(expression, (struct expression_scope){0}, &value, err) : -1;
    expression_destroy(expression);
    if (status == 0 && (value.type != GATE_INT || value.integer < INT32_MIN || value.integer > INT32_MAX))
        status = fail(err, "an index must be an int of 32 bits");
    *index = (int32_t)value.integer;
    value_free(&value);
    return status;
}

static bool comes_next(const char *text, const char *token)
{
    return take_token(&text, token);
}

/* Between the brackets. */
static int read_range(const char **text, struct pattern *pattern, struct error *err)
{
    struct index_range range = ANY_INDEX;
    if (take_token(text, "*"))
        return add_range(pattern, range, err);
    if (!comes_next(*text, "..") && read_index(text, &range.first, err) < 0)
        return -1;
    if (!take_token(text, ".."))
        range.last = range.first;
    else if (!comes_next(*text, "]") && read_index(text, &range.last, err) < 0)
        return -1;
    return add_range(pattern, range, err);
}

static int read_indices(const char **text, struct pattern *pattern, bool is_operand, struct error *err)
{
    pattern->is_open = true;
    while (comes_next(*text, "[")) {
        skip_blanks(text);
        if (!is_constant_index(*text))
            return is_operand ? 0 : fail_expecting("an index that is constant, a range or *", *text, err);
        ++*text;
        pattern->is_open = take_token(text, "...");
        bool is_last = pattern->is_open || (!pattern->ranges && comes_next(*text, "]"));
        if (!is_last && read_range(text, pattern, err) < 0)
            return -1;
        if (!take_token(text, "]"))
            return fail_expecting("]", *text, err);
        if (is_last)
            break;
    }
    return 0;
}

static char *read_word(const char **text, bool wildcards)
{
    size_t length = word_length(*text, wildcards);
    *text += length;
    return length ? text_format("%.*s", (int)length, *text - length) : NULL;
}

static int read_instance(const char **text, struct pattern *pattern, struct error *err)
{
    if (**text != '@' || pattern->has_instance)
        return 0;
    ++*text;
    pattern->has_instance = true;
    return read_natural(text, "the number of an instance", UINT64_MAX, &pattern->instance, err);
}

static int read_name(const char **text, struct pattern *pattern, bool is_operand, struct error *err)
{
    pattern->word = read_word(text, !is_operand);
    if (!pattern->word)
        return fail_expecting("a name, such as x[3]", *text, err);
    if (**text == '.' && word_length(*text + 1, !is_operand) > 0) {
        ++*text;
        pattern->sub = pattern->word;
        pattern->word = read_word(text, !is_operand);
    }
    if (read_instance(text, pattern, err) < 0 || read_indices(text, pattern, is_operand, err) < 0)
        return -1;
    return read_instance(text, pattern, err);
}

static struct pattern *read_any(const char **text, bool is_operand, struct error *err)
{
    struct pattern *pattern = NEW(struct pattern);
    skip_blanks(text);
    int status = 0;
    if (pattern_starts_channel(*text))
        status = read_channel(text, pattern, err);
    else if (!is_operand && starts_line(*text))
        status = read_line(text, pattern, err);
    else
        status = read_name(text, pattern, is_operand, err);
    if (status < 0) {
        pattern_destroy(pattern);
        return NULL;
    }
    /* A line stands for its statements, whatever their indices. */
    pattern->is_open |= pattern->line > 0;
    skip_blanks(text);
    return pattern;
}

struct pattern *pattern_read(const char **text, struct error *err)
{
    return read_any(text, false, err);
}

struct pattern *pattern_read_operand(const char **text, struct error *err)
{
    return read_any(text, true, err);
}

struct pattern *pattern_parse(const char *text, struct error *err)
{
    struct pattern *pattern = pattern_read(&text, err);
    if (pattern && *text) {
        fail_expecting("the end of the name", text, err);
        pattern_destroy(pattern);
        return NULL;
    }
    return pattern;
}

void pattern_destroy(struct pattern *pattern)
{
    if (!pattern)
        return;
    free(pattern->word);
    free(pattern->sub);
    free(pattern->file);
    arrfree(pattern->ranges);
    free(pattern);
}

/* Words */

static char *line_words(const struct pattern *pattern)
{
    const char *file = pattern->file;
    if (!file)
        return text_format("%d", pattern->line);
    char *quoted =
        value_words_of(&(struct gate_value){.type = GATE_STRING, .bytes = file, .size = strlen(file)});
    bool is_plain = !strpbrk(quoted, " :[\\>");
    char *words = text_format("%s:%d", is_plain ? file : quoted, pattern->line);
    free(quoted);
    return words;
}

static void append_range(char **words, struct index_range range)
{
    if (range.first == range.last)
        text_append(words, "[%d]", range.first);
    else if (range.first == INT32_MIN && range.last == INT32_MAX)
        text_append(words, "[*]");
    else if (range.first == INT32_MIN)
        text_append(words, "[..%d]", range.last);
    else if (range.last == INT32_MAX)
        text_append(words, "[%d..]", range.first);
    else
        text_append(words, "[%d..%d]", range.first, range.last);
}

char *pattern_words(const struct pattern *pattern)
{
    if (!pattern->word)
        return line_words(pattern);
    char *words = pattern->sub ? text_format("%s.%s", pattern->sub, pattern->word) : text_copy(pattern->word);
    if (pattern->has_instance)
        text_append(&words, "@%" PRIu64, pattern->instance);
    FOR_EACH (range, pattern->ranges)
        append_range(&words, *range);
    bool has_ranges = arrlen(pattern->ranges) > 0;
    if (has_ranges == pattern->is_open)
        text_append(&words, "%s", has_ranges ? "[...]" : "[]");
    return words;
}

char *name_words(const struct gate_name *name)
{
    char *words = text_copy(name->word ? name->word : "");
    for (size_t i = 0; i < name->index_count; i++)
        text_append(&words, "[%d]", name->indices[i]);
    return words;
}

/* Fitting */

static bool word_fits(const char *wanted, const char *word)
{
    if (!word)
        return false;
    return strchr(wanted, '*') ? fnmatch(wanted, word, 0) == 0 : strcmp(wanted, word) == 0;
}

static bool path_ends_with(const char *path, const char *end)
{
    while (text_starts_with(end, "./") || text_starts_with(end, "../"))
        end = strchr(end, '/') + 1;
    size_t length = strlen(path);
    size_t end_length = strlen(end);
    if (end_length > length || strcmp(path + length - end_length, end) != 0)
        return false;
    return end_length == length || path[length - end_length - 1] == '/';
}

bool pattern_fits_word(const struct pattern *pattern, const char *word, const struct gate_source *source)
{
    if (pattern->word)
        return word_fits(pattern->word, word) &&
               (!pattern->sub || (source && word_fits(pattern->sub, source->function)));
    if (!source || source->line != pattern->line)
        return false;
    if (!pattern->file)
        return true;
    /* An editor gives a whole path, where the program may have been built with a relative one. */
    return source->file &&
           (path_ends_with(source->file, pattern->file) || path_ends_with(pattern->file, source->file));
}

bool pattern_is_exact(const struct pattern *pattern)
{
    if (!pattern->word || pattern->is_open || strchr(pattern->word, '*'))
        return false;
    FOR_EACH (range, pattern->ranges) {
        if (range->first != range->last)
            return false;
    }
    return true;
}
