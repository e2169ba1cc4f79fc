#include "lang/luna/syntax/scope.h"

#include <string.h>

#include "base/spelling.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/errors.h"
#include "lang/luna/syntax/store.h"

void luna_scope_free(struct luna_scope *scope)
{
    shfree(scope->meanings);
    arrfree(scope->declarations);
}

struct luna_meaning *luna_meaning_of(struct luna_scope *scope, const char *name)
{
    struct luna_meaning *meaning = shget(scope->meanings, name);
    if (!meaning) {
        meaning = LUNA_NEW(scope->program, struct luna_meaning);
        shput(scope->meanings, name, meaning);
    }
    return meaning;
}

void luna_register(struct luna_scope *scope, struct luna_symbol *symbol, const struct luna_body *body)
{
    symbol->id = (unsigned)arrlen(scope->program->symbols);
    symbol->body = body;
    if (symbol->kind == LUNA_SYMBOL_DF)
        symbol->type = LUNA_TYPE_DYNAMIC;
    LUNA_APPEND(scope->program, scope->program->symbols, symbol);
}

void luna_declare(struct luna_scope *scope, struct luna_symbol *symbol)
{
    struct luna_meaning *meaning = luna_meaning_of(scope, symbol->name);
    arrput(scope->declarations, ((struct luna_declaration){symbol, meaning->visible}));
    meaning->visible = symbol;
    meaning->last = symbol;
    if (symbol->kind == LUNA_SYMBOL_DF)
        LUNA_APPEND(scope->program, meaning->dfs, symbol);
}

size_t luna_scope_mark(const struct luna_scope *scope)
{
    return arrlenu(scope->declarations);
}

void luna_leave(struct luna_scope *scope, size_t mark)
{
    while (arrlenu(scope->declarations) > mark) {
        struct luna_declaration declaration = arrpop(scope->declarations);
        luna_meaning_of(scope, declaration.symbol->name)->visible = declaration.hidden;
    }
}

struct luna_symbol *luna_find_label(struct luna_scope *scope, const char *name)
{
    struct luna_symbol *label = luna_meaning_of(scope, name)->label;
    return label && label->body == scope->sub->body ? label : NULL;
}

struct luna_error *luna_complain(struct luna_scope *scope, enum luna_error_kind kind,
                                 struct luna_position position, const char *format, ...)
{
    if (scope->passed_limit)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    struct luna_error *error = luna_error_list(scope->program, kind, position, format, arguments);
    va_end(arguments);
    if (error)
        error->sub = scope->sub;
    scope->passed_limit = kind == LUNA_ERROR_SYNTAX;
    return error;
}

void luna_count_nodes(struct luna_scope *scope, size_t count, struct luna_position position)
{
    scope->program_size += count;
    if (scope->program_size > LUNA_MAX_PROGRAM_SIZE)
        luna_complain(scope, LUNA_ERROR_SYNTAX, position,
                      "the program's expressions have more than %d parts in all", LUNA_MAX_PROGRAM_SIZE);
}

static bool declares(const struct luna_statement *statement, const char *name)
{
    FOR_EACH (df, statement->body->dfs) {
        if (strcmp((*df)->name, name) == 0)
            return true;
    }
    return statement->counter && strcmp(statement->counter->name, name) == 0;
}

void luna_report_unknown_value(struct luna_scope *scope, const struct luna_expression *ref)
{
    struct luna_program *program = scope->program;
    const char *name = ref->text;
    struct luna_meaning *meaning = luna_meaning_of(scope, name);
    if (meaning->missed == scope->sub)
        return;
    meaning->missed = scope->sub;
    struct luna_error *error =
        luna_complain(scope, LUNA_ERROR_NAME, ref->position, "'%s' is not declared", name);
    if (!error)
        return;
    struct guess guess = {.typed = name};
    for (ptrdiff_t i = arrlen(scope->declarations) - 1; i >= 0; i--)
        guess_offer(&guess, scope->declarations[i].symbol->name);
    if (luna_macro_find(scope->macros, name, strlen(name)))
        luna_advise(program, error, "did you mean '$%s'? A macro is used with a '$'", name);
    else if (scope->header && declares(scope->header, name))
        luna_advise(program, error,
                    "'%s' exists only inside the body, and this belongs to the statement as a whole", name);
    else if (meaning->last && meaning->last->body->sub == scope->sub)
        luna_advise(program, error, "the '%s' of line %d is visible only inside its own body", name,
                    meaning->last->position.line);
    else if (guess.best)
        luna_advise(program, error, "did you mean '%s'?", guess.best);
    else if (meaning->sub)
        luna_advise(program, error, "'%s' is a sub, which can only be called", name);
    else
        luna_advise(program, error, "if it is a fragment, add it to the df line at the start of the body");
}

void luna_report_unknown_label(struct luna_scope *scope, const struct luna_expression *ref)
{
    struct luna_error *error =
        luna_complain(scope, LUNA_ERROR_NAME, ref->position, "no call in '%s' has the label '%s'",
                      scope->sub->name, ref->text);
    if (!error)
        return;
    struct guess guess = {.typed = ref->text};
    FOR_EACH (symbol, scope->program->symbols) {
        if ((*symbol)->kind == LUNA_SYMBOL_LABEL && (*symbol)->body == scope->sub->body)
            guess_offer(&guess, (*symbol)->name);
    }
    if (guess.best)
        luna_advise(scope->program, error, "did you mean '%s'?", guess.best);
    else
        luna_advise(scope->program, error, "put cf %s: before the call that receives the fragment",
                    ref->text);
}

void luna_report_unknown_sub(struct luna_scope *scope, const char *name, struct luna_position position)
{
    struct luna_program *program = scope->program;
    struct luna_error *error =
        luna_complain(scope, LUNA_ERROR_NAME, position, "no sub or import is called '%s'", name);
    if (!error)
        return;
    struct guess guess = {.typed = name};
    FOR_EACH (sub, program->subs) {
        if ((*sub)->c_name && strcmp((*sub)->c_name, name) == 0) {
            luna_advise(program, error, "did you mean '%s'? Line %d imports it under that name", (*sub)->name,
                        (*sub)->position.line);
            return;
        }
        guess_offer(&guess, (*sub)->name);
    }
    if (luna_macro_find(scope->macros, name, strlen(name)))
        luna_advise(program, error, "did you mean '$%s'? A macro is used with a '$'", name);
    else if (guess.best)
        luna_advise(program, error, "did you mean '%s'?", guess.best);
}
