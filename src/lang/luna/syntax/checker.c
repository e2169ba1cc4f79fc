#include "lang/luna/syntax/checker.h"

#include <stdio.h>
#include <string.h>

#include "base/spelling.h"
#include "base/text.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/characters.h"
#include "lang/luna/syntax/errors.h"
#include "lang/luna/syntax/parser.h"
#include "lang/luna/syntax/store.h"
#include "lang/luna/syntax/tree.h"

enum {
    LONGEST_ROLE = 2 * LUNA_MAX_NAME_LENGTH,
    LONGEST_HEADING = 1000,
};

/* Calls */

static void advise_heading(struct luna_scope *scope, struct luna_error *error, const struct luna_sub *callee)
{
    if (!error || error->advice)
        return;
    char *list = text_copy("");
    FOR_EACH (parameter, callee->parameters) {
        if (strlen(list) > LONGEST_HEADING) {
            text_append(&list, ", ...");
            break;
        }
        text_append(&list, "%s%s", *list ? ", " : "", luna_parameter_type_text(parameter->type));
        if (parameter->name)
            text_append(&list, " %s", parameter->name);
    }
    luna_advise(scope->program, error, "%s:%d declares %s(%s)", callee->position.file->name,
                callee->position.line, callee->name, list);
    free(list);
}

static void check_argument(struct luna_scope *scope, const struct luna_statement *call, ptrdiff_t index)
{
    struct luna_expression *argument = call->arguments[index];
    enum luna_parameter_type type = call->callee->parameters[index].type;
    char role[LONGEST_ROLE];
    snprintf(role, sizeof role, "argument %td of '%s'", index + 1, call->callee_name);
    ptrdiff_t earlier_errors = arrlen(scope->program->errors);
    if (type == LUNA_PARAMETER_NAME)
        luna_check_fragment(scope, argument, role);
    else if (type == LUNA_PARAMETER_STRING)
        luna_check_string(scope, argument);
    else if (type == LUNA_PARAMETER_VALUE)
        luna_check_any(scope, argument);
    else
        luna_check_number(scope, argument, role);
    if (arrlen(scope->program->errors) == earlier_errors)
        return;
    struct luna_error *error = &arrlast(scope->program->errors);
    if (text_starts_with(error->message, role)) {
        error->kind = LUNA_ERROR_ARGUMENTS;
        advise_heading(scope, error, call->callee);
    }
}

static bool resolve_callee(struct luna_scope *scope, struct luna_statement *call)
{
    call->callee = luna_meaning_of(scope, call->callee_name)->sub;
    if (!call->callee) {
        luna_report_unknown_sub(scope, call->callee_name, call->position);
        return false;
    }
    ptrdiff_t wanted = arrlen(call->callee->parameters);
    if (arrlen(call->arguments) == wanted)
        return true;
    struct luna_error *error =
        luna_complain(scope, LUNA_ERROR_ARGUMENTS, call->position, "'%s' takes %td argument%s, but gets %td",
                      call->callee_name, wanted, wanted == 1 ? "" : "s", arrlen(call->arguments));
    advise_heading(scope, error, call->callee);
    return false;
}

static void check_call(struct luna_scope *scope, struct luna_statement *call)
{
    if (call->label)
        luna_check_label(scope, call->label);
    bool fits = resolve_callee(scope, call);
    for (ptrdiff_t i = 0; i < arrlen(call->arguments); i++) {
        if (fits)
            check_argument(scope, call, i);
        else
            luna_check_any(scope, call->arguments[i]);
    }
    FOR_EACH (signal, call->signals)
        luna_check_fragment(scope, *signal, "what '>>' writes");
    luna_check_rules(scope, call->rules, call);
    luna_check_maps(scope, call->rules, call->parent, (unsigned)arrlen(scope->program->symbols));
}

/* Statements */

static void introduce(struct luna_scope *scope, struct luna_symbol *symbol, const struct luna_body *body)
{
    luna_register(scope, symbol, body);
    luna_declare(scope, symbol);
}

/* Leaves the counter or the bindings visible. */
static void check_header(struct luna_scope *scope, struct luna_statement *statement)
{
    if (statement->first)
        luna_check_number(scope, statement->first, "a loop's first value");
    if (statement->last)
        luna_check_number(scope, statement->last, "a loop's last value");
    if (statement->kind == LUNA_WHILE)
        introduce(scope, statement->counter, statement->body);
    if (statement->condition)
        luna_check_number(scope, statement->condition, "a condition");
    if (statement->out)
        luna_check_fragment(scope, statement->out, "what 'out' writes");
    luna_check_rules(scope, statement->rules, statement);
    if (statement->kind == LUNA_FOR)
        introduce(scope, statement->counter, statement->body);
    FOR_EACH (binding, statement->bindings) {
        luna_check_any(scope, (*binding)->value);
        (*binding)->type = (*binding)->value->type;
        introduce(scope, *binding, statement->body);
    }
}

static void declare_dfs(struct luna_scope *scope, const struct luna_body *body)
{
    FOR_EACH (df, body->dfs) {
        const struct luna_symbol *earlier = luna_meaning_of(scope, (*df)->name)->visible;
        if (earlier && earlier->kind == LUNA_SYMBOL_DF && earlier->body == body)
            luna_complain(scope, LUNA_ERROR_NAME, (*df)->position, "'%s' is in this df line twice",
                          (*df)->name);
        introduce(scope, *df, body);
    }
}

// NOLINTBEGIN(misc-no-recursion): the parser limits the depth

static void check_body(struct luna_scope *scope, struct luna_body *body, struct luna_rule **rules);

static void check_statement(struct luna_scope *scope, struct luna_statement *statement)
{
    statement->id = (unsigned)arrlen(scope->program->statements);
    LUNA_APPEND(scope->program, scope->program->statements, statement);
    if (statement->kind == LUNA_CALL) {
        check_call(scope, statement);
        return;
    }
    statement->body->sub = scope->sub;
    statement->body->owner = statement;
    size_t mark = luna_scope_mark(scope);
    scope->header = statement;
    check_header(scope, statement);
    scope->header = NULL;
    check_body(scope, statement->body, statement->rules);
    luna_leave(scope, mark);
}

static void check_body(struct luna_scope *scope, struct luna_body *body, struct luna_rule **rules)
{
    struct luna_program *program = scope->program;
    body->id = (unsigned)arrlen(program->bodies);
    LUNA_APPEND(program, program->bodies, body);
    unsigned first_inner = (unsigned)arrlen(program->symbols);
    declare_dfs(scope, body);
    FOR_EACH (statement, body->statements) {
        (*statement)->parent = body;
        check_statement(scope, *statement);
    }
    luna_check_maps(scope, rules, body, first_inner);
}

// NOLINTEND(misc-no-recursion)

/* Subs */

static bool collect_label(const struct luna_statement *statement, void *context)
{
    struct luna_scope *scope = context;
    const struct luna_expression *ref = statement->label;
    if (ref && !luna_find_label(scope, ref->text)) {
        struct luna_symbol *label =
            luna_new_symbol(scope->program, LUNA_SYMBOL_LABEL, ref->text, ref->position);
        luna_register(scope, label, scope->sub->body);
        luna_meaning_of(scope, ref->text)->label = label;
    }
    return true;
}

static struct luna_symbol *symbol_of_parameter(struct luna_scope *scope,
                                               const struct luna_parameter *parameter)
{
    static const struct {
        enum luna_symbol_kind kind;
        enum luna_type type;
    } meanings[] = {
        [LUNA_PARAMETER_INT] = {LUNA_SYMBOL_SCALAR_PARAMETER, LUNA_TYPE_INT},
        [LUNA_PARAMETER_REAL] = {LUNA_SYMBOL_SCALAR_PARAMETER, LUNA_TYPE_REAL},
        [LUNA_PARAMETER_STRING] = {LUNA_SYMBOL_SCALAR_PARAMETER, LUNA_TYPE_STRING},
        [LUNA_PARAMETER_VALUE] = {LUNA_SYMBOL_VALUE_PARAMETER, LUNA_TYPE_DYNAMIC},
        [LUNA_PARAMETER_NAME] = {LUNA_SYMBOL_NAME_PARAMETER, LUNA_TYPE_DYNAMIC},
    };
    struct luna_symbol *symbol =
        luna_new_symbol(scope->program, meanings[parameter->type].kind, parameter->name, parameter->position);
    symbol->type = meanings[parameter->type].type;
    symbol->index = (unsigned)(parameter - scope->sub->parameters);
    return symbol;
}

static void check_parameter_names(struct luna_scope *scope, const struct luna_sub *sub)
{
    struct {
        const char *key;
        bool value;
    } *seen = NULL;
    FOR_EACH (parameter, sub->parameters) {
        if (shget(seen, parameter->name))
            luna_complain(scope, LUNA_ERROR_NAME, parameter->position, "'%s' has two parameters called '%s'",
                          sub->name, parameter->name);
        shput(seen, parameter->name, true);
    }
    shfree(seen);
}

static void check_structured_sub(struct luna_scope *scope, struct luna_sub *sub)
{
    sub->body->sub = sub;
    FOR_EACH (nfparam, sub->nfparams)
        introduce(scope, *nfparam, sub->body);
    FOR_EACH (parameter, sub->parameters) {
        struct luna_symbol *symbol = symbol_of_parameter(scope, parameter);
        parameter->symbol = symbol;
        introduce(scope, symbol, sub->body);
    }
    luna_walk_body(sub->body, collect_label, scope);
    luna_check_rules(scope, sub->rules, NULL);
    check_body(scope, sub->body, sub->rules);
    luna_leave(scope, 0);
}

/* Of the definitions of a name, the last counts. */
static void set_aside_shadowed(struct luna_scope *scope)
{
    struct luna_program *program = scope->program;
    FOR_EACH (sub, program->subs)
        luna_meaning_of(scope, (*sub)->name)->sub = *sub;
    unsigned count = 0;
    FOR_EACH (each, program->subs) {
        struct luna_sub *sub = *each;
        const struct luna_sub *last = luna_meaning_of(scope, sub->name)->sub;
        if (last == sub) {
            sub->id = count;
            program->subs[count++] = sub;
            continue;
        }
        sub->replacement = last;
        sub->body = NULL;
        arrfree(sub->rules);
        LUNA_APPEND(program, program->shadowed, sub);
    }
    if (program->subs)
        arrsetlen(program->subs, count);
}

static void report_no_main(struct luna_scope *scope)
{
    struct luna_program *program = scope->program;
    struct guess guess = {.typed = "main"};
    FOR_EACH (sub, program->subs)
        guess_offer(&guess, (*sub)->name);
    struct luna_position position = luna_file_start(program->files[0]);
    if (guess.best)
        position = luna_meaning_of(scope, guess.best)->sub->position;
    struct luna_error *error =
        luna_complain(scope, LUNA_ERROR_NAME, position, "the program has no sub called 'main'");
    if (guess.best)
        luna_advise(program, error, "did you mean 'main' for '%s'?", guess.best);
    else
        luna_advise(program, error, "a run starts with sub main() { ... }");
}

static void check_main(struct luna_scope *scope)
{
    const struct luna_sub *start = luna_meaning_of(scope, "main")->sub;
    scope->program->main = start;
    scope->sub = start;
    if (!start) {
        report_no_main(scope);
        return;
    }
    FOR_EACH (parameter, start->parameters) {
        if (parameter->type == LUNA_PARAMETER_NAME || parameter->type == LUNA_PARAMETER_VALUE)
            luna_advise(scope->program,
                        luna_complain(scope, LUNA_ERROR_TYPE, parameter->position,
                                      "'main' cannot have a %s parameter",
                                      luna_parameter_type_text(parameter->type)),
                        "its arguments come from the command line, so each is an int, a real or a string");
    }
}

void luna_check(struct luna_program *program, struct luna_macros *macros)
{
    struct luna_scope scope = {.program = program, .macros = macros};
    set_aside_shadowed(&scope);
    FOR_EACH (sub, program->subs)
        luna_collect_nfparams(&scope, *sub);
    FOR_EACH (sub, program->subs) {
        scope.sub = *sub;
        if ((*sub)->kind != LUNA_SUB_IMPORT)
            check_parameter_names(&scope, *sub);
        if ((*sub)->kind == LUNA_SUB_STRUCTURED)
            check_structured_sub(&scope, *sub);
    }
    check_main(&scope);
    luna_scope_free(&scope);
}
