/* Endless recursion: a cycle of calls without a condition, or a call that cannot change its condition. */
#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/lint/call_graph.h"
#include "lang/luna/lint/checks.h"
#include "lang/luna/syntax/tree.h"

enum {
    MOST_CALLS_SHOWN = 8
};

static void add_doubt(struct finding *finding, bool is_certain)
{
    if (!is_certain)
        sentences_add(&finding->notes, "The text does not prove that a run gets here.");
}

/* Cycles without a condition */

static bool always_enters(const struct luna_statement *statement)
{
    int32_t first = 0;
    int32_t last = 0;
    switch (statement->kind) {
    case LUNA_FOR:
        return luna_fold_int(statement->first, &first) && luna_fold_int(statement->last, &last) &&
               first <= last;
    case LUNA_WHILE:
    case LUNA_IF:
        return luna_fold_int(statement->condition, &first) && first != 0;
    default:
        return true;
    }
}

static bool mark_unconditional(const struct luna_statement *statement, void *marks)
{
    ((bool *)marks)[statement->id] = true;
    return always_enters(statement);
}

static const struct luna_statement *first_endless_call(const struct lint *lint, const struct luna_sub *sub)
{
    FOR_EACH (call, lint->uses->of_sub[sub->id].calls) {
        if (lint->is_endless[(*call)->id])
            return *call;
    }
    return NULL;
}

/* Follows endless calls until a sub repeats, and returns those from its first visit on. */
static const struct luna_statement **cycle_from(const struct lint *lint, const struct luna_sub *sub,
                                                bool *is_seen)
{
    for (; !is_seen[sub->id]; sub = first_endless_call(lint, sub)->callee)
        is_seen[sub->id] = true;
    const struct luna_statement **cycle = NULL;
    arrput(cycle, first_endless_call(lint, sub));
    while (arrlast(cycle)->callee != sub) {
        const struct luna_statement *next = first_endless_call(lint, arrlast(cycle)->callee);
        arrput(cycle, next);
    }
    return cycle;
}

static void report_cycle(struct lint *lint, const struct luna_statement **cycle)
{
    bool is_certain = false;
    FOR_EACH (call, cycle)
        is_certain |= lint->unfolding->is_certain[(*call)->id];
    const char *name = cycle[0]->parent->sub->name;
    char *route = text_copy("");
    if (arrlen(cycle) > 1)
        text_append(&route, ", by way of %s", cycle[0]->callee->name);
    if (arrlen(cycle) > 2)
        text_append(&route, " and %td more", arrlen(cycle) - 2);
    struct finding *finding = lint_report(lint, FINDING_RUNAWAY, is_certain,
                                          ENDLESS_RECURSION "%s always calls itself%s", name, route);
    for (ptrdiff_t i = 0; i < arrlen(cycle) && i < MOST_CALLS_SHOWN; i++)
        lint_locate(finding, cycle[i]->position, cycle[i]->parent->sub, NULL);
    sentences_add(&finding->notes, "Every statement of a body is spawned, whatever stands before it.");
    add_doubt(finding, is_certain);
    lint_advise(finding, "put the call under an `if` that becomes false.");
    free(route);
}

static void check_cycles(struct lint *lint)
{
    const struct luna_program *program = lint->program;
    bool *is_unconditional = allocate(arrlenu(program->statements), sizeof(bool));
    FOR_EACH (sub, program->subs) {
        if ((*sub)->body)
            luna_walk_body((*sub)->body, mark_unconditional, is_unconditional);
    }
    unsigned *components = sub_components(lint->uses, is_unconditional);
    FOR_EACH (each, program->statements) {
        const struct luna_statement *call = *each;
        lint->is_endless[call->id] = call->kind == LUNA_CALL && is_unconditional[call->id] &&
                                     components[call->callee->id] == components[call->parent->sub->id];
    }
    bool *is_seen = allocate(arrlenu(program->subs), sizeof(bool));
    bool *is_reported = allocate(arrlenu(program->subs), sizeof(bool));
    FOR_EACH (sub, program->subs) {
        unsigned component = components[(*sub)->id];
        if (is_reported[component] || !first_endless_call(lint, *sub) || !lint_concerns(lint, *sub) ||
            !lint_has_room(lint, FINDING_RUNAWAY))
            continue;
        is_reported[component] = true;
        const struct luna_statement **cycle = cycle_from(lint, *sub, is_seen);
        report_cycle(lint, cycle);
        arrfree(cycle);
    }
    free(is_reported);
    free(is_seen);
    free(components);
    free(is_unconditional);
}

/* Calls that cannot change their condition */

struct comparison {
    const struct luna_statement *call;
    bool has_changed;
};

static bool is_plain_ref(const struct luna_expression *expression, const struct luna_symbol *symbol)
{
    return expression->kind == LUNA_REF && expression->symbol == symbol && !expression->operands;
}

/* NULL if the symbol is no parameter. */
static const struct luna_expression *argument_for(const struct luna_statement *call,
                                                  const struct luna_symbol *symbol)
{
    const struct luna_parameter *parameters = call->callee->parameters;
    bool is_parameter = symbol->index < arrlenu(parameters) && parameters[symbol->index].symbol == symbol;
    return is_parameter ? call->arguments[symbol->index]->expanded : NULL;
}

static bool find_change(const struct luna_expression *expression, void *context)
{
    struct comparison *comparison = context;
    if (expression->kind == LUNA_REF) {
        const struct luna_expression *argument = argument_for(comparison->call, expression->symbol);
        comparison->has_changed |= !argument || !is_plain_ref(argument, expression->symbol);
    }
    return !comparison->has_changed;
}

static bool stays_the_same(const struct luna_statement *call, const struct luna_expression *expression)
{
    struct comparison comparison = {call, false};
    luna_walk_expression(expression ? expression->expanded : NULL, find_change, &comparison);
    return !comparison.has_changed;
}

/* 1 if the call adds to an int parameter, -1 if it takes from it, and 0 if neither is sure. */
static int drift_of(const struct luna_statement *call, const struct luna_expression *ref)
{
    const struct luna_expression *argument =
        ref->kind == LUNA_REF && ref->type == LUNA_TYPE_INT ? argument_for(call, ref->symbol) : NULL;
    int32_t step = 0;
    if (!argument || argument->kind != LUNA_BINARY || !is_plain_ref(argument->operands[0], ref->symbol) ||
        !luna_fold_int(argument->operands[1], &step) || step <= 0)
        return 0;
    return (argument->operation == LUNA_ADD) - (argument->operation == LUNA_SUBTRACT);
}

static bool only_gets_truer(const struct luna_statement *call, const struct luna_expression *condition)
{
    if (condition->kind != LUNA_BINARY)
        return false;
    enum luna_operator operation = condition->operation;
    int wanted = (operation == LUNA_GREATER || operation == LUNA_GREATER_OR_EQUAL) -
                 (operation == LUNA_LESS || operation == LUNA_LESS_OR_EQUAL);
    const struct luna_expression *left = condition->operands[0];
    const struct luna_expression *right = condition->operands[1];
    return wanted != 0 && ((drift_of(call, left) == wanted && stays_the_same(call, right)) ||
                           (drift_of(call, right) == -wanted && stays_the_same(call, left)));
}

static void check_self_call(struct lint *lint, const struct luna_statement *call)
{
    const struct luna_statement *guard = NULL;
    bool drifts = false;
    for (const struct luna_statement *owner = call->parent->owner; owner; owner = owner->parent->owner) {
        if (owner->kind == LUNA_IF && only_gets_truer(call, owner->condition->expanded))
            drifts = true;
        else if (!stays_the_same(call, owner->condition) || !stays_the_same(call, owner->first) ||
                 !stays_the_same(call, owner->last))
            return;
        if (!guard && owner->kind != LUNA_LET)
            guard = owner;
    }
    if (!guard || !lint_has_room(lint, FINDING_RUNAWAY))
        return;
    lint->is_endless[call->id] = true;
    bool is_reached = lint->unfolding->is_certain[call->id];
    /* An int that drifts wraps around in the end. */
    struct finding *finding =
        lint_report(lint, FINDING_RUNAWAY, is_reached && !drifts,
                    ENDLESS_RECURSION "%s calls itself with arguments that %s", call->callee->name,
                    drifts ? "move away from the end of its condition" : "leave its condition as it is");
    lint_locate(finding, call->position, call->callee, NULL);
    if (guard->position.line != call->position.line)
        lint_locate(finding, guard->position, call->callee, "the condition");
    add_doubt(finding, is_reached);
    lint_advise(finding, "pass an argument that brings the condition closer to being false.");
}

void check_recursion(struct lint *lint)
{
    check_cycles(lint);
    FOR_EACH (sub, lint->program->subs) {
        bool is_settled = !lint_concerns(lint, *sub) || first_endless_call(lint, *sub);
        FOR_EACH (call, lint->uses->of_sub[(*sub)->id].calls) {
            if (!is_settled && (*call)->callee == *sub)
                check_self_call(lint, *call);
            is_settled |= lint->is_endless[(*call)->id];
        }
    }
}
