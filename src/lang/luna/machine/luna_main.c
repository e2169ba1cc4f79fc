#include "lang/luna/image.h"
#include "lang/luna/machine/compile.h"
#include "lang/luna/machine/evaluate.h"
#include "lang/luna/machine/execute.h"
#include "lang/luna/machine/guide.h"
#include "lang/luna/syntax/front_end.h"
#include "lang/luna/syntax/main_arguments.h"

static const struct luna_program *load_embedded(const struct luna_image *image)
{
    struct luna_file *files = allocate(image->file_count, sizeof *files);
    for (size_t i = 0; i < image->file_count; i++)
        files[i] = (struct luna_file){image->files[i].path, image->files[i].text, image->files[i].size};
    struct luna_request request = {.path = image->main_path,
                                   .definitions = image->definitions,
                                   .definition_count = image->definition_count,
                                   .embedded = files,
                                   .embedded_count = image->file_count};
    const struct luna_program *program = luna_load(&request);
    free(files);
    return program;
}

/* A vector. If a word is missing or wrong, *error says so. */
static struct operand *read_arguments(const struct luna_sub *main_sub, char *const *words, char **error)
{
    struct luna_main_argument *values = luna_read_main_arguments(main_sub, words, error);
    struct operand *operands = NULL;
    for (ptrdiff_t i = 0; i < arrlen(values); i++) {
        if (main_sub->parameters[i].type == LUNA_PARAMETER_INT)
            arrput(operands, int_operand(values[i].integer));
        else if (main_sub->parameters[i].type == LUNA_PARAMETER_REAL)
            arrput(operands, real_operand(values[i].real));
        else
            arrput(operands, string_operand(values[i].text));
    }
    arrfree(values);
    return operands;
}

int luna_main(const struct luna_image *image, int argc, char **argv)
{
    const struct luna_program *program = load_embedded(image);
    if (program->errors) {
        luna_errors_print(program, stderr);
        return EXIT_FAILURE;
    }
    char *error = NULL;
    struct operand *arguments = read_arguments(program->main, argc > 0 ? argv + 1 : argv, &error);
    const struct code *code = compile_program(program, image, arguments);
    arrfree(arguments);

    struct parlens_flow_program tables = {.kinds = code->kinds,
                                          .kind_count = arrlenu(code->kinds),
                                          .declarations = code->declarations,
                                          .declaration_count = arrlenu(code->declarations)};
    /* A wrong argument is reported from within the run, so that only one rank does it. */
    struct parlens_flow_task first = {.kind = code->entry->kind};
    if (error)
        first = fault_task(code->entry->fault, error);
    int status = parlens_flow_run_guided(&tables, &first, guide_create(code));
    free(error);
    return status;
}
