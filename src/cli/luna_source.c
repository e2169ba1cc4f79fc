#include "cli/luna_source.h"

#include <sys/stat.h>

#include "base/containers.h"
#include "base/exit_status.h"
#include "base/path.h"
#include "lang/luna/syntax/front_end.h"

static bool is_same_file(const char *first, const char *second)
{
    struct stat one;
    struct stat other;
    return first && stat(first, &one) == 0 && stat(second, &other) == 0 && S_ISREG(one.st_mode) &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

struct luna_program *luna_source_load(const struct arguments *arguments, size_t define_row,
                                      const char *output, int *status)
{
    if (arguments->operand_count != 1) {
        *status = usage_error(arguments->command, "name one LuNA program");
        return NULL;
    }
    if (is_same_file(output, arguments->operands[0])) {
        *status = usage_error(arguments->command, "the output would overwrite the program");
        return NULL;
    }
    const char **definitions = arguments->lists[define_row];
    char *path = path_absolute(arguments->operands[0]);
    struct luna_program *program = luna_load(&(struct luna_request){
        .path = path, .definitions = definitions, .definition_count = arrlenu(definitions)});
    free(path);
    if (!program->errors || program->errors[0].kind != LUNA_ERROR_FILE)
        return program;
    luna_errors_print(program, stderr);
    luna_program_free(program);
    *status = EXIT_PARLENS_FAILED;
    return NULL;
}
