/* Subs that nothing calls, names that occur only once, and fragments that nothing reads. */
#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/lint/call_graph.h"
#include "lang/luna/lint/checks.h"
#include "lang/luna/lint/hidden_words.h"

enum {
    MOST_WRITERS = 6,
    MOST_CALLS_FOLLOWED = 32
};

struct survey {
    struct lint *lint;
    struct hidden_words *hidden; /* NULL until it is needed */
};

static bool is_used_with_other_macros(struct survey *survey, const char *name)
{
    if (!survey->hidden)
        survey->hidden = hidden_words_find(survey->lint->program);
    return hidden_words_hold(survey->hidden, name);
}

/* Of the subs that only an unused one calls, none is a cause. Of an unused cycle, the first is. */
static void check_subs(struct survey *survey)
{
    struct lint *lint = survey->lint;
    const struct luna_program *program = lint->program;
    unsigned *components = sub_components(lint->uses, NULL);
    bool *is_accounted_for = allocate(arrlenu(program->subs), sizeof(bool));
    FOR_EACH (each, program->statements) {
        const struct luna_statement *call = *each;
        if (call->kind == LUNA_CALL && components[call->callee->id] != components[call->parent->sub->id] &&
            lint_concerns(lint, call->parent->sub))
            is_accounted_for[components[call->callee->id]] = true;
    }
    FOR_EACH (each, program->subs) {
        const struct luna_sub *sub = *each;
        if (lint->is_reachable[sub->id] || !lint_concerns(lint, sub) || is_accounted_for[components[sub->id]])
            continue;
        is_accounted_for[components[sub->id]] = true;
        if (sub->position.macro || is_used_with_other_macros(survey, sub->name) ||
            !lint_has_room(lint, FINDING_UNUSED_NAME))
            continue;
        struct finding *finding = lint_report(lint, FINDING_UNUSED_NAME, false, "the %s %s is never called%s",
                                              sub->kind == LUNA_SUB_IMPORT ? "import" : "sub", sub->name,
                                              lint->uses->of_sub[sub->id].callers ? " from main" : "");
        lint_locate(finding, sub->position, NULL, NULL);
        lint_advise(finding, "call it, or remove it.");
    }
    free(is_accounted_for);
    free(components);
}

static const char *kind_of(const struct luna_symbol *symbol)
{
    switch (symbol->kind) {
    case LUNA_SYMBOL_DF:
        return "df";
    case LUNA_SYMBOL_NAME_PARAMETER:
        return "name parameter";
    case LUNA_SYMBOL_LET:
        return "let name";
    default:
        return NULL; /* a counter may only repeat a body, and a value may only be awaited */
    }
}

static void report_unmentioned(struct lint *lint, const struct luna_symbol *symbol)
{
    if (!lint_has_room(lint, FINDING_UNUSED_NAME))
        return;
    struct finding *finding =
        lint_report(lint, FINDING_UNUSED_NAME, false, "the %s %s occurs only in its declaration%s",
                    kind_of(symbol), symbol->name, symbol->locators ? " and in a locator" : "");
    lint_locate(finding, symbol->position, symbol->body->sub, NULL);
    lint_advise(finding, "use it, or remove it.");
}

/* NULL if only a longer chain of calls leads to a write. */
static const struct luna_use *writer_behind(const struct luna_uses *uses, const struct luna_use *use)
{
    for (int step = 0; step < MOST_CALLS_FOLLOWED && use->parameter; step++) {
        const struct luna_use *next = NULL;
        FOR_EACH (inner, uses->of_symbol[use->parameter->id].uses) {
            if (luna_use_effect(uses, *inner, LUNA_WRITES) &&
                (!next || (next->parameter && !(*inner)->parameter)))
                next = *inner;
        }
        use = next ? next : use;
    }
    return use->parameter ? NULL : use;
}

static void report_unread(struct lint *lint, const struct luna_symbol *df)
{
    if (!lint_has_room(lint, FINDING_UNUSED_FRAGMENT))
        return;
    struct finding *finding =
        lint_report(lint, FINDING_UNUSED_FRAGMENT, false, "%s is written, but never read", df->name);
    FOR_EACH (use, lint->uses->of_symbol[df->id].uses) {
        if (arrlen(finding->locations) >= MOST_WRITERS || !luna_use_effect(lint->uses, *use, LUNA_WRITES))
            continue;
        lint_locate(finding, luna_use_position(*use), df->body->sub, NULL);
        const struct luna_use *writer = writer_behind(lint->uses, *use);
        if (writer && writer != *use)
            lint_locate(finding, luna_use_position(writer), writer->statement->parent->sub, "writes it");
    }
    lint_advise(finding, "read it, or remove the write. Mark an output that is not needed with `drop`.");
}

/* Such as one that is only deleted. A parameter that ignores it is reported itself. */
static void report_idle(struct lint *lint, const struct luna_symbol *df)
{
    const struct luna_use *first = NULL;
    FOR_EACH (use, lint->uses->of_symbol[df->id].uses) {
        if (!first && !(*use)->parameter)
            first = *use;
    }
    if (!first || !lint_has_room(lint, FINDING_UNUSED_NAME))
        return;
    struct finding *finding =
        lint_report(lint, FINDING_UNUSED_NAME, false, "the df %s is neither written nor read", df->name);
    lint_locate(finding, luna_use_position(first), df->body->sub, NULL);
    lint_advise(finding, "correct the name, or remove it.");
}

static void check_symbol(struct survey *survey, const struct luna_symbol *symbol)
{
    struct lint *lint = survey->lint;
    const struct luna_name_uses *name = &lint->uses->of_symbol[symbol->id];
    const luna_shapes *effects = name->effects;
    bool is_unread = symbol->kind == LUNA_SYMBOL_DF && !effects[LUNA_READS];
    bool is_let_go = effects[LUNA_WRITES] && (effects[LUNA_DELETES] || effects[LUNA_EXCUSES]);
    if ((name->is_mentioned && (!is_unread || is_let_go)) || is_used_with_other_macros(survey, symbol->name))
        return;
    if (!name->is_mentioned)
        report_unmentioned(lint, symbol);
    else if (!effects[LUNA_WRITES])
        report_idle(lint, symbol);
    else
        report_unread(lint, symbol);
}

void check_unused_names(struct lint *lint)
{
    struct survey survey = {lint, NULL};
    check_subs(&survey);
    FOR_EACH (each, lint->program->symbols) {
        const struct luna_symbol *symbol = *each;
        if (kind_of(symbol) && !lint->is_explained[symbol->id] && lint_concerns(lint, symbol->body->sub))
            check_symbol(&survey, symbol);
    }
    hidden_words_destroy(survey.hidden);
}
