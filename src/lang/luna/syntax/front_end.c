#include "lang/luna/syntax/front_end.h"

#include "lang/luna/syntax/checker.h"
#include "lang/luna/syntax/parser.h"
#include "lang/luna/syntax/preprocessor.h"
#include "lang/luna/syntax/store.h"

static void drop_tree(struct luna_program *program)
{
    program->main = NULL;
    arrfree(program->subs);
    arrfree(program->shadowed);
    arrfree(program->heads);
    arrfree(program->statements);
    arrfree(program->bodies);
    arrfree(program->symbols);
}

static void keep_definitions(struct luna_program *program, const struct luna_macros *macros)
{
    for (ptrdiff_t i = 0; i < shlen(macros->table); i++) {
        const struct luna_macro *macro = &macros->table[i].value;
        struct luna_definition *definition = LUNA_NEW(program, struct luna_definition);
        definition->name = macro->name;
        definition->text = macro->text;
        for (ptrdiff_t place = 0; place < shlen(macro->parameters); place++)
            LUNA_APPEND(program, definition->parameters, macro->parameters[place].key);
        LUNA_APPEND(program, program->definitions, definition);
    }
}

struct luna_program *luna_load(const struct luna_request *request)
{
    struct luna_program *program = luna_program_create();
    struct luna_macros macros = {.program = program};
    struct luna_text text = luna_preprocess(program, request, &macros);
    if (!program->errors)
        luna_parse(program, &text);
    luna_text_free(&text);
    if (!program->errors)
        luna_check(program, &macros);
    if (!program->errors)
        keep_definitions(program, &macros);
    luna_macros_free(&macros);
    if (program->errors)
        drop_tree(program);
    return program;
}
