#include "launch/probes/probe_build.h"

#include <dlfcn.h>
#include <fts.h>
#include <link.h>
#include <stdio.h>

#include "base/containers.h"
#include "base/path.h"
#include "base/site_probe.h"
#include "base/text.h"
#include "launch/installation.h"
#include "launch/probes/command_line.h"
#include "launch/probes/mpi_wrapper.h"
#include "launch/probes/probe_shelf.h"
#include "launch/probes/workbench.h"
#include "launch/program.h"

enum {
    SHOWN_LINES = 20,
    LONGEST_VERSION = 80
};

/* As for the built-in probes. The frequent calls are inlined across files, which takes -flto. */
static const char C_OPTIONS[] =
    "-std=gnu11 -O2 -flto -fPIC -fvisibility=hidden -pthread -D_GNU_SOURCE -DNDEBUG";
static const char UNWINDER[] = "libunwind.so.8";
static const char TRIAL_SOURCE[] = "trial.c";
#define TRACED_SYMBOL "PMPI_Init"

struct build {
    struct mpi_wrapper wrapper;
    char **compilers; /* a vector, the first choice first */
    char *kit;
    char *unwinder;
    char *folder;
    char *bench;
    char *trial; /* this and the next are on the bench */
    char *draft;
    char *library;
    char *output; /* of the latest tool */
    struct error *err;
};

enum attempt {
    ATTEMPT_SUCCEEDED,
    ATTEMPT_FAILED,
    ATTEMPT_HOPELESS /* with any compiler */
};

static int check_kit(struct build *build)
{
    char *path = text_format("%s/stamp.c", build->kit);
    FILE *file = fopen(path, "re");
    char line[LINE_MAX];
    bool is_own = file && fgets(line, sizeof line, file) && strstr(line, PROBE_STAMP);
    if (file)
        fclose(file);
    free(path);
    if (is_own)
        return 0;
    return fail(build->err, "this installation is incomplete: the probe's sources in %s are %s", build->kit,
                file ? "those of another build" : "missing");
}

/* By its full path, because only a developer's machine has the link that -lunwind looks for. */
static int find_unwinder(struct build *build)
{
    void *library = dlopen(UNWINDER, RTLD_LAZY | RTLD_LOCAL);
    struct link_map *map = NULL;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &map) < 0)
        return fail(build->err, "a probe needs libunwind: %s", dlerror());
    build->unwinder = path_absolute(map->l_name);
    dlclose(library);
    return 0;
}

static int find_compilers(struct build *build, const char *chosen)
{
    if (chosen) {
        if (program_check(chosen, build->err) != 0)
            return -1;
        arrput(build->compilers, program_find(chosen));
        return 0;
    }
    char *own = mpi_wrapper_find_compiler(&build->wrapper);
    char *other = program_find("gcc");
    other = other ? other : program_find("cc");
    if (!own && !other)
        return fail(build->err,
                    "%s calls the compiler %s, which is not installed, and neither gcc nor cc is on "
                    "PATH; install a C compiler, or name one with --cc",
                    build->wrapper.path, build->wrapper.compiler);
    if (own)
        arrput(build->compilers, own);
    else
        tell_user("%s calls the compiler %s, which is not installed; %s will do as well", build->wrapper.path,
                  build->wrapper.compiler, other);
    if (other && !text_equal(own, other))
        arrput(build->compilers, other);
    else
        free(other);
    return 0;
}

/* Takes the word. */
static void add_made_word(char **line, char *word)
{
    command_line_add(line, word);
    free(word);
}

static char *folder_of(const char *path)
{
    return text_format("%.*s", (int)(path_leaf(path) - path - 1), path);
}

/* The kit's headers come first, because an MPI's prefix may hold another libunwind.h. */
static char *start_compiler_line(const struct build *build, const char *compiler, const char *output)
{
    char *line = NULL;
    command_line_add(&line, compiler);
    text_append(&line, " %s -o", C_OPTIONS);
    command_line_add(&line, output);
    add_made_word(&line, text_format("-I%s", build->kit));
    add_made_word(&line, text_format("-I%s/include", build->kit));
    command_line_add_all(&line, build->wrapper.header_options);
    return line;
}

/* Linkers print "[LINKER: ]FILE: [shared ]definition of SYMBOL", and "ARCHIVE(MEMBER)" for a file in one. */
static char *traced_file(const char *output)
{
    const char *end = strstr(output, ": definition of " TRACED_SYMBOL);
    end = end ? end : strstr(output, ": shared definition of " TRACED_SYMBOL);
    if (!end)
        return NULL;
    const char *start = end;
    while (start > output && start[-1] != '\n' &&
           !(start[-1] == ' ' && start - 1 > output && start[-2] == ':'))
        start--;
    return text_format("%.*s", (int)(end - start), start);
}

/* The linker knows best which file is the MPI library. */
static enum attempt link_trial(struct build *build, const char *compiler)
{
    const char *mpicc = build->wrapper.path;
    char *line = start_compiler_line(build, compiler, build->trial);
    add_made_word(&line, text_format("%s/probe/%s", build->kit, TRIAL_SOURCE));
    command_line_add_all(&line, build->wrapper.library_options);
    text_append(&line, " -ldl -Wl,--allow-shlib-undefined,--trace-symbol=" TRACED_SYMBOL);
    bool has_linked = command_line_run(line, &build->output);
    char *traced = traced_file(build->output);
    char *member = traced ? strstr(traced, ".a(") : NULL;
    free(build->library);
    build->library = traced && has_linked ? realpath(traced, NULL) : NULL;
    enum attempt result = build->library ? ATTEMPT_SUCCEEDED : ATTEMPT_FAILED;
    if (member) {
        member[strlen(".a")] = build->output[0] = '\0';
        result = ATTEMPT_HOPELESS;
        fail(build->err,
             "%s links MPI statically, from %s, and no probe can see the calls of such a program; "
             "use an MPI that was built with shared libraries",
             mpicc, traced);
    } else if (!build->library) {
        fail(build->err, "%s cannot build a small MPI program with the options of %s", compiler, mpicc);
    }
    free(traced);
    return result;
}

/* `probe` may be NULL. The library need not be on the user's library path yet. */
static bool run_trial(struct build *build, const char *probe)
{
    const char *search_path = getenv("LD_LIBRARY_PATH");
    bool has_search_path = search_path && search_path[0];
    char *folder = folder_of(build->library);
    char *line = NULL;
    add_made_word(&line, text_format("LD_LIBRARY_PATH=%s%s%s", folder, has_search_path ? ":" : "",
                                     has_search_path ? search_path : ""));
    free(folder);
    command_line_add(&line, build->trial);
    if (probe)
        command_line_add(&line, probe);
    return command_line_run(line, &build->output);
}

static int compare_names(const FTSENT **first, const FTSENT **second)
{
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

static void add_sources(char **line, char *kit)
{
    FTS *walk = fts_open((char *[]){kit, NULL}, FTS_LOGICAL, compare_names);
    if (!walk)
        return;
    for (const FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk)) {
        if (text_equal(strrchr(entry->fts_name, '.'), ".c") && strcmp(entry->fts_name, TRIAL_SOURCE) != 0)
            command_line_add(line, entry->fts_path);
    }
    fts_close(walk);
}

static bool compile_probe(struct build *build, const char *compiler)
{
    char *line = start_compiler_line(build, compiler, build->draft);
    add_sources(&line, build->kit);
    command_line_add(&line, build->unwinder);
    text_append(&line, " -shared -ldl -Xlinker -rpath -Xlinker");
    add_made_word(&line, folder_of(build->unwinder));
    return command_line_run(line, &build->output);
}

static enum attempt attempt_with(struct build *build, const char *compiler)
{
    enum attempt result = link_trial(build, compiler);
    if (result != ATTEMPT_SUCCEEDED)
        return result;
    if (!run_trial(build, NULL)) {
        fail(build->err, "a small program cannot use %s on this machine", build->library);
        return ATTEMPT_FAILED;
    }
    tell_user("compiling a probe for %s with %s", build->library, compiler);
    if (!compile_probe(build, compiler))
        fail(build->err,
             "%s cannot compile the probe with the headers of %s; --cc names another GCC or Clang", compiler,
             build->wrapper.path);
    else if (!run_trial(build, build->draft))
        fail(build->err, "the new probe does not load beside %s", build->library);
    else
        return ATTEMPT_SUCCEEDED;
    return ATTEMPT_FAILED;
}

static void show_output(char *output)
{
    for (int shown = 0; shown < SHOWN_LINES && output && output[0]; shown++) {
        char *line = text_printable(strsep(&output, "\n"));
        fprintf(stderr, "  %s\n", line);
        free(line);
    }
}

static int attempt_with_each_compiler(struct build *build)
{
    FOR_EACH (compiler, build->compilers) {
        if (compiler != build->compilers)
            tell_user("%s; trying %s instead", build->err->text, *compiler);
        enum attempt result = attempt_with(build, *compiler);
        if (result == ATTEMPT_SUCCEEDED)
            return 0;
        show_output(build->output);
        if (result == ATTEMPT_HOPELESS)
            break;
    }
    return -1;
}

/* From "Open MPI v5.0.1, package: ..." or "MPICH Version:\t5.0.2\n...". */
static char *short_version(char *description)
{
    description[strcspn(description, ",\n")] = '\0';
    char *version = NULL;
    for (char *rest = description; rest;) {
        const char *word = strsep(&rest, " \t:");
        if (word[0] && strcmp(word, "Version") != 0)
            text_append(&version, "%s%s", version ? " " : "", word);
    }
    char *cut = text_format("%.*s", LONGEST_VERSION, version ? version : "MPI");
    free(version);
    return cut;
}

static int shelve(struct build *build)
{
    char path[PATH_MAX];
    if (!site_probe_path(build->folder, build->library, path))
        return fail(build->err, "cannot read %s", build->library);
    struct probe_record record = {.path = path,
                                  .library = build->library,
                                  .version = short_version(build->output),
                                  .mpicc = build->wrapper.path};
    int result = probe_shelf_put(&record, build->draft, build->err);
    if (result == 0)
        tell_user("the probe for %s is ready: %s", record.version, path);
    free(record.version);
    return result;
}

static int set_up_bench(struct build *build)
{
    build->folder = probe_shelf_folder();
    if (!build->folder)
        return fail(build->err, "you have no home folder; set %s to a folder that all nodes see",
                    PROBE_FOLDER_VARIABLE);
    build->bench =
        workbench_create(build->folder, "set PARLENS_PROBE_DIR to a folder that all nodes see", build->err);
    if (!build->bench)
        return -1;
    build->trial = text_format("%s/trial", build->bench);
    build->draft = text_format("%s/probe.so", build->bench);
    return 0;
}

int probe_build(const char *mpicc, const char *compiler, struct error *err)
{
    struct build build = {.kit = installed_path("share/parlens/probe"), .err = err};
    bool has_failed = check_kit(&build) < 0 || mpi_wrapper_read(&build.wrapper, mpicc, err) < 0 ||
                      find_unwinder(&build) < 0 || find_compilers(&build, compiler) < 0 ||
                      set_up_bench(&build) < 0 || attempt_with_each_compiler(&build) < 0 ||
                      shelve(&build) < 0;
    workbench_destroy(build.bench);
    mpi_wrapper_free(&build.wrapper);
    texts_free(build.compilers);
    char *texts[] = {build.kit,   build.unwinder, build.folder, build.trial,
                     build.draft, build.library,  build.output};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    return has_failed ? -1 : 0;
}
