#include "lang/luna/machine/written_names.h"

struct spread {
    const struct luna_symbol ***sources; /* by a parameter's symbol id: the names that are passed for it */
    const struct luna_symbol **written;  /* not yet marked */
};

static void note_statement(struct spread *spread, const struct luna_statement *statement)
{
    if (statement->out)
        arrput(spread->written, statement->out->expanded->symbol);
    FOR_EACH (signal, statement->signals)
        arrput(spread->written, (*signal)->expanded->symbol);
    for (ptrdiff_t i = 0; i < arrlen(statement->arguments); i++) {
        const struct luna_parameter *parameter = &statement->callee->parameters[i];
        if (parameter->type != LUNA_PARAMETER_NAME)
            continue;
        const struct luna_symbol *passed = statement->arguments[i]->expanded->symbol;
        if (statement->callee->kind == LUNA_SUB_STRUCTURED)
            arrput(spread->sources[parameter->symbol->id], passed);
        else
            arrput(spread->written, passed);
    }
}

void find_written_names(struct code *code)
{
    const struct luna_program *program = code->program;
    FOR_EACH (sub, program->subs)
        code->subs[(*sub)->id].may_write = allocate(arrlenu((*sub)->parameters), sizeof(bool));
    struct spread spread = {.sources = allocate(arrlenu(program->symbols), sizeof *spread.sources)};
    FOR_EACH (statement, program->statements)
        note_statement(&spread, *statement);
    while (arrlen(spread.written) > 0) {
        const struct luna_symbol *symbol = arrpop(spread.written);
        if (symbol->kind != LUNA_SYMBOL_NAME_PARAMETER)
            continue;
        bool *is_marked = &code->subs[symbol->body->sub->id].may_write[symbol->index];
        if (*is_marked)
            continue;
        *is_marked = true;
        FOR_EACH (source, spread.sources[symbol->id])
            arrput(spread.written, *source);
    }
    FOR_EACH (symbol, program->symbols)
        arrfree(spread.sources[(*symbol)->id]);
    free(spread.sources);
    arrfree(spread.written);
}
