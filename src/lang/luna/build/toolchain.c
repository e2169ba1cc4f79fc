#include "lang/luna/build/toolchain.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/path.h"
#include "base/text.h"
#include "base/text_list.h"
#include "launch/installation.h"
#include "launch/launcher.h"
#include "launch/probes/command_line.h"
#include "launch/program.h"

#define HEADER_FOLDER "include/parlens/luna"

static const struct language_facts {
    const char *title;
    const char *variable;
    const char *usual_compiler;
    const char *options;
    const char *flag_variables[2];
} LANGUAGES[LANGUAGE_COUNT] = {
    /* Existing programs are C++11, and C++17 would reject some of them. */
    [LANGUAGE_CXX] = {"C++", "CXX", "c++", "-std=gnu++14", {"CXX_FLAGS", "CXXFLAGS"}},
    [LANGUAGE_C] = {"C", "CC", "cc", "", {"CFLAGS"}},
};

/* A tail call would take the user's line off the stack of a crash. With sections, the linker can drop a
 * function that nothing calls, and then does not miss what that one calls. */
static const char COMMON_OPTIONS[] = "-O2 -g -pthread -fno-optimize-sibling-calls -ffunction-sections";

/* What the compiler and the linker read for themselves. */
static const char *const SEARCH_VARIABLES[] = {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH",
                                               "LIBRARY_PATH", "LD_RUN_PATH"};

void words_add_all(char ***words, char *const *more)
{
    FOR_EACH (word, more)
        arrput(*words, text_copy(*word));
}

void words_add_line(char ***words, const char *line)
{
    char **more = line ? command_line_split(line) : NULL;
    words_add_all(words, more);
    texts_free(more);
}

static void describe_program(char **recipe, const char *name)
{
    char *path = program_find(name);
    char resolved[PATH_MAX];
    struct stat status;
    if (path && realpath(path, resolved) && stat(resolved, &status) == 0)
        text_append(recipe, "\n%s %lld %lld.%ld", resolved, (long long)status.st_size,
                    (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    free(path);
}

/* The user's options may hold relative paths. */
static void describe_directory(char **recipe)
{
    char *directory = path_absolute(".");
    text_append(recipe, "\n%s", directory);
    free(directory);
}

static struct compiler make_compiler(const struct language_facts *facts)
{
    struct compiler compiler = {.recipe = text_copy(PARLENS_VERSION)};
    words_add_line(&compiler.command, getenv(facts->variable));
    if (!compiler.command)
        words_add_line(&compiler.command, facts->usual_compiler);
    FOR_EACH (word, compiler.command)
        describe_program(&compiler.recipe, *word);
    words_add_line(&compiler.command, COMMON_OPTIONS);
    words_add_line(&compiler.command, facts->options);
    arrput(compiler.command, text_copy("-I"));
    arrput(compiler.command, installed_path(HEADER_FOLDER));
    arrput(compiler.command, text_copy("-I"));
    arrput(compiler.command, installed_path("include"));
    ptrdiff_t own_count = arrlen(compiler.command);
    for (size_t i = 0; i < COUNT_OF(facts->flag_variables) && facts->flag_variables[i]; i++)
        words_add_line(&compiler.command, getenv(facts->flag_variables[i]));
    if (arrlen(compiler.command) > own_count || getenv("LDFLAGS"))
        describe_directory(&compiler.recipe);
    /* Files are chosen by their symbols, which such objects hide. */
    words_add_line(&compiler.command, "-fno-lto");
    command_line_add_all(&compiler.recipe, compiler.command);
    for (size_t i = 0; i < COUNT_OF(SEARCH_VARIABLES); i++)
        text_append(&compiler.recipe, "\n%s", getenv(SEARCH_VARIABLES[i]) ? getenv(SEARCH_VARIABLES[i]) : "");
    return compiler;
}

static void add_own_library(char ***options, const char *folder, const char *option)
{
    words_add_line(options, "-L");
    arrput(*options, installed_path(folder));
    words_add_line(options, "-Xlinker -rpath -Xlinker");
    arrput(*options, installed_path(folder));
    words_add_line(options, option);
}

void toolchain_create(struct toolchain *toolchain, const struct mpi_family *family, const char *launcher)
{
    *toolchain = (struct toolchain){.header = installed_path(HEADER_FOLDER "/ucenv.h"), .family = family};
    for (int language = 0; language < LANGUAGE_COUNT; language++)
        toolchain->compilers[language] = make_compiler(&LANGUAGES[language]);
    /* The debug information of a dropped function lies at address 0, where a PIE has real code. */
    words_add_line(&toolchain->link_options, "-no-pie -Wl,--gc-sections,--build-id,--wrap=__assert_fail");
    add_own_library(&toolchain->link_options, LIBRARY_FOLDER, "-lparlens-luna");
    add_own_library(&toolchain->link_options, "lib", "-lparlens-flow");
    words_add_line(&toolchain->link_options, getenv("LDFLAGS"));

    toolchain->launcher = launcher ? program_find(launcher) : NULL;
    if (!toolchain->launcher)
        toolchain->launcher = family ? launcher_find(family) : program_find("mpiexec");
    toolchain->mpi_recipe = text_copy("\nMPI");
    describe_program(&toolchain->mpi_recipe, toolchain->launcher ? toolchain->launcher : "mpicxx");
}

void toolchain_free(struct toolchain *toolchain)
{
    for (int language = 0; language < LANGUAGE_COUNT; language++) {
        texts_free(toolchain->compilers[language].command);
        free(toolchain->compilers[language].recipe);
    }
    texts_free(toolchain->link_options);
    free(toolchain->header);
    free(toolchain->launcher);
    free(toolchain->mpi_recipe);
    mpi_wrapper_free(&toolchain->mpi);
}

int toolchain_check(const struct toolchain *toolchain, enum language language, struct error *err)
{
    const struct language_facts *facts = &LANGUAGES[language];
    const char *name = toolchain->compilers[language].command[0];
    char *compiler = program_find(name);
    char *interpreter = installed_library("luna");
    const char *part = access(interpreter, R_OK) == 0 ? toolchain->header : interpreter;
    int result = 0;
    if (access(part, R_OK) < 0)
        result = fail(err, "this installation is incomplete: %s: %s", part, strerror(errno));
    else if (!compiler)
        result = fail(err, "the %s compiler %s was not found; install one, or name one with %s", facts->title,
                      name, facts->variable);
    free(interpreter);
    free(compiler);
    return result;
}

/* Debian installs all MPIs in one folder, and tells their tools apart by a suffix. */
static char *find_wrapper(const struct toolchain *toolchain)
{
    const char *launcher = toolchain->launcher ? toolchain->launcher : "";
    const struct mpi_family *family = toolchain->family ? toolchain->family : launcher_family(launcher);
    int folder_length = (int)(path_leaf(launcher) - launcher);
    char *names[] = {text_format("%.*smpicxx.%s", folder_length, launcher, family ? family->name : ""),
                     text_format("%.*smpicxx", folder_length, launcher), text_copy("mpicxx")};
    char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        found = found ? found : program_find(names[i]);
        free(names[i]);
    }
    return found;
}

int toolchain_read_mpi(struct toolchain *toolchain, struct error *err)
{
    if (toolchain->mpi.library_options)
        return 0;
    char *wrapper = find_wrapper(toolchain);
    if (!wrapper)
        return fail(err, "the user code needs MPI, but there is no mpicxx; install MPI or load its module");
    mpi_wrapper_free(&toolchain->mpi);
    int result = mpi_wrapper_read(&toolchain->mpi, wrapper, err);
    free(wrapper);
    return result;
}

/* Of -Xvalue or -X value. Empty for any other word. */
static const char *option_value(char *const *options, ptrdiff_t index, const char *option)
{
    if (!text_starts_with(options[index], option))
        return "";
    const char *joined = options[index] + strlen(option);
    return joined[0] || index + 1 == arrlen(options) ? joined : options[index + 1];
}

static void add_input(char ***inputs, const char *path)
{
    char *absolute = path_absolute(path);
    texts_add_once(inputs, absolute);
    free(absolute);
}

void toolchain_list_archives(const struct toolchain *toolchain, char ***inputs)
{
    char *const *options = toolchain->link_options;
    for (ptrdiff_t i = 0; i < arrlen(options); i++) {
        const char *ending = strrchr(options[i], '.');
        if (text_equal(ending, ".a") || text_equal(ending, ".o"))
            add_input(inputs, options[i]);
        const char *library = option_value(options, i, "-l");
        for (ptrdiff_t k = 0; library[0] && k < arrlen(options); k++) {
            const char *folder = option_value(options, k, "-L");
            char *archive = folder[0] ? text_format("%s/lib%s.a", folder, library) : NULL;
            if (archive && access(archive, F_OK) == 0)
                add_input(inputs, archive);
            free(archive);
        }
    }
}
