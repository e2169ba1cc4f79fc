/* Turns what a check has found into a finding. */
#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/lint/checks.h"
#include "lang/luna/syntax/front_end.h"

enum {
    MOST_FINDINGS_OF_A_KIND = 200,
    MOST_CALLERS = 32,
    LONGEST_LINE = 1000
};

bool lint_has_room(struct lint *lint, enum finding_id id)
{
    if (lint->counts[id] < MOST_FINDINGS_OF_A_KIND)
        return true;
    if (lint->counts[id] == MOST_FINDINGS_OF_A_KIND)
        sentences_add(&lint->diagnosis->gaps, "only the first %d %s findings are listed", lint->counts[id]++,
                      FINDING_KINDS[id].id);
    return false;
}

static char *printable_format(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

static char *printable_format(const char *format, va_list arguments)
{
    char *raw = text_format_list(format, arguments);
    char *text = text_printable(raw);
    free(raw);
    return text;
}

struct finding *lint_report(struct lint *lint, enum finding_id id, bool is_proven, const char *format, ...)
{
    lint->counts[id]++;
    struct finding *finding = diagnosis_add_finding(lint->diagnosis, id);
    free(finding->severity);
    finding->severity = text_copy(is_proven ? SEVERITY_ERROR : SEVERITY_WARNING);
    va_list arguments;
    va_start(arguments, format);
    finding->message = printable_format(format, arguments);
    va_end(arguments);
    return finding;
}

void lint_advise(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    finding->fix = printable_format(format, arguments);
    va_end(arguments);
}

static struct frame frame_at(struct luna_position position, const struct luna_sub *sub)
{
    return (struct frame){.function = text_copy(sub ? sub->name : NULL),
                          .file = text_printable(position.file->name),
                          .line = position.line};
}

/* A generated program may be one line of megabytes. */
static bool has_short_line(struct luna_position position)
{
    size_t rest = position.file->size - position.offset;
    return position.line > 0 && position.column <= LONGEST_LINE &&
           (rest <= LONGEST_LINE || memchr(position.file->text + position.offset, '\n', LONGEST_LINE));
}

struct location *lint_locate(struct finding *finding, struct luna_position position,
                             const struct luna_sub *sub, const char *note)
{
    struct location location = {.place = frame_at(position, sub),
                                .text = has_short_line(position) ? luna_source_line(position) : NULL,
                                .column = position.column,
                                .note = text_printable(note)};
    if (position.macro && !finding->locations)
        sentences_add(&finding->notes, "This is in the text that $%s stands for.", position.macro);
    arrput(finding->locations, location);
    return &arrlast(finding->locations);
}

/* Goes out to the scope of the call or the root, and returns the counters on the way, or NULL. */
static char *counters_around(const struct unfolding *unfolding, const struct scope **scope)
{
    char *counters = NULL;
    for (; (*scope)->statement && (*scope)->statement->kind != LUNA_CALL;
         *scope = &unfolding->scopes[(*scope)->parent]) {
        if (!(*scope)->statement->counter)
            continue;
        char *value = evaluator_text(&unfolding->evaluator, (*scope)->counter);
        char *inner = counters;
        counters = text_format("%s = %s%s%s", (*scope)->statement->counter->name, value, inner ? ", " : "",
                               inner ? inner : "");
        free(inner);
        free(value);
    }
    char *printable = text_printable(counters);
    free(counters);
    return printable;
}

void lint_locate_access(const struct lint *lint, struct finding *finding, const struct access *access,
                        const char *note)
{
    const struct unfolding *unfolding = lint->unfolding;
    const struct scope *scope = &unfolding->scopes[access->scope];
    struct location *location =
        lint_locate(finding, luna_use_position(access->use), access->use->statement->parent->sub, note);
    location->place.context = counters_around(unfolding, &scope);
    arrput(location->stack, frame_copy(&location->place));
    while (scope->statement && arrlen(location->stack) <= MOST_CALLERS) {
        struct frame caller = frame_at(scope->statement->position, scope->statement->parent->sub);
        scope = &unfolding->scopes[scope->parent];
        caller.context = counters_around(unfolding, &scope);
        arrput(location->stack, caller);
    }
}

char *lint_place_text(struct luna_position position)
{
    return text_format("%s:%d", path_leaf(position.file->name), position.line);
}

char *lint_key_text(const struct lint *lint, struct key key)
{
    const struct unfolding *unfolding = lint->unfolding;
    return key_text(unfolding, unfolding->instances[key.instance].symbol->name, key_indices(unfolding, key),
                    key.index_count);
}
