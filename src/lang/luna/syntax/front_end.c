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
    luna_macros_free(&macros);
    if (program->errors)
        drop_tree(program);
    return program;
}
