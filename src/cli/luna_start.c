#include "cli/luna_start.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "base/exit_status.h"
#include "base/path.h"
#include "base/text.h"
#include "base/text_list.h"
#include "cli/lint_start.h"
#include "lang/luna/build/build.h"
#include "lang/luna/syntax/front_end.h"
#include "lang/luna/syntax/main_arguments.h"
#include "launch/launcher.h"
#include "launch/program.h"
#include "launch/spread/launcher_calls.h"

ptrdiff_t luna_program_place(char *const *command)
{
    /* Only the program counts: among its arguments, a .fa file may as well hold a genome. */
    ptrdiff_t place = launched_program_place(command);
    const char *word = command[place];
    bool is_luna = word && text_equal(strrchr(word, '.'), ".fa") && program_kind_of(word) != PROGRAM_DYNAMIC;
    return is_luna ? place : -1;
}

static int check_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0) {
        int problem = errno;
        tell_user("%s: %s", path, problem == ENOENT ? "no such file" : strerror(problem));
        return problem == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
    }
    if (S_ISREG(status.st_mode))
        return 0;
    tell_user("%s: not a file", path);
    return EXIT_NOT_EXECUTABLE;
}

static int check_arguments(const struct luna_program *program, char *const *words)
{
    char *error = NULL;
    struct luna_main_argument *values = luna_read_main_arguments(program->main, words + 1, &error);
    arrfree(values);
    if (!error)
        return 0;
    bool may_be_option = words[1] && words[1][0] == '-' && !isdigit((unsigned char)words[1][1]);
    tell_user("%s: %s%s", words[0], error, may_be_option ? "; options of Parlens go before the program" : "");
    free(error);
    return EXIT_USAGE;
}

/* Returns 0 if the program may start, or else the exit status. */
static int check_program(struct luna_start *start, struct run_request *request,
                         const struct luna_program *program)
{
    if (program->errors) {
        luna_errors_print(program, stderr);
        return EXIT_NOT_EXECUTABLE;
    }
    if (start->only_builds)
        return 0;
    int status = check_arguments(program, &request->command[start->place]);
    return status != 0 ? status : lint_before_start(program, request, &start->lint);
}

static char **split_paths(const char *const *lists)
{
    char **paths = NULL;
    FOR_EACH (list, lists) {
        char **parts = text_split(*list, ":");
        FOR_EACH (part, parts)
            texts_add_once(&paths, *part);
        texts_free(parts);
    }
    return paths;
}

static const char *launcher_before(char *const *command, ptrdiff_t place)
{
    for (ptrdiff_t i = 0; i < place; i++) {
        if (is_launcher(command[i]))
            return command[i];
    }
    return NULL;
}

static int build_program(struct luna_start *start, struct run_request *request,
                         const struct luna_program *program)
{
    char **folders = split_paths(start->folders);
    char **sources = split_paths(start->sources);
    struct luna_build_request order = {.program = program,
                                       .definitions = start->definitions,
                                       .folders = folders,
                                       .sources = sources,
                                       .family = request->family,
                                       .launcher = launcher_before(request->command, start->place),
                                       .uses_color = request->uses_color};
    char *executable = NULL;
    int status = luna_build(&order, &executable);
    texts_free(folders);
    texts_free(sources);
    if (status != 0)
        return status;
    for (ptrdiff_t i = 0; request->command[i]; i++)
        arrput(start->command, text_copy(i == start->place ? executable : request->command[i]));
    arrput(start->command, NULL);
    free(executable);
    request->source = request->command[start->place];
    request->command = start->command;
    return 0;
}

int luna_start_prepare(struct luna_start *start, struct run_request *request)
{
    int status = check_file(request->command[start->place]);
    if (status != 0)
        return status;
    char *path = path_absolute(request->command[start->place]);
    struct luna_program *program = luna_load(&(struct luna_request){
        .path = path, .definitions = start->definitions, .definition_count = arrlenu(start->definitions)});
    status = check_program(start, request, program);
    if (status == 0)
        status = build_program(start, request, program);
    luna_program_free(program);
    free(path);
    return status;
}

void luna_start_free(struct luna_start *start)
{
    texts_free(start->command);
    diagnosis_destroy(start->lint);
}
