#include <string.h>

#include "base/exit_status.h"
#include "base/memory.h"
#include "cli/luna_source.h"
#include "cli/output.h"
#include "lang/luna/syntax/front_end.h"
#include "lang/luna/xref/views.h"

enum {
    FORMAT,
    OUTPUT,
    DEFINE
};

static const struct option_spec OPTIONS[] = {
    [FORMAT] = {"format", 0, "text|json|dot", "text", "the form of the list"},
    [OUTPUT] = {"output", 'o', "FILE", NULL, "write to FILE and not to standard output"},
    [DEFINE] = DEFINE_OPTION,
};

static int write_xref(const struct arguments *arguments, const struct luna_program *program)
{
    const struct xref_format *format = XREF_FORMATS;
    while (format[1].name && strcmp(format->name, arguments->values[FORMAT]) != 0)
        format++;
    struct luna_uses *uses = luna_uses_create(program);
    FILE *out = output_open(arguments->values[OUTPUT]);
    if (out)
        format->write(out, uses);
    int status = output_close(out, arguments->values[OUTPUT]);
    luna_uses_destroy(uses);
    return status;
}

static int xref(const struct arguments *arguments)
{
    int status = 0;
    struct luna_program *program = luna_source_load(arguments, DEFINE, arguments->values[OUTPUT], &status);
    if (!program)
        return status;
    luna_errors_print(program, stderr);
    status = program->errors ? EXIT_FOUND_ERROR : write_xref(arguments, program);
    luna_program_free(program);
    return status;
}

const struct command XREF_COMMAND = {
    .name = "xref",
    .operands = "PROGRAM.fa",
    .summary = "List who calls each sub of a LuNA program, and who uses each name",
    .details =
        "A name that is passed to a sub counts as read, written or deleted if that sub may do so.\n"
        "To draw it: parlens xref --format dot program.fa | dot -Tsvg -o program.svg\n\n"
        "Exit status: 66 if the program has errors of syntax, names or types; 125 if it cannot be read.\n",
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .run = xref,
};
