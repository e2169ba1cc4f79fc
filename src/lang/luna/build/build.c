#include "lang/luna/build/build.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "base/text_file.h"
#include "base/text_list.h"
#include "lang/luna/build/complaints.h"
#include "lang/luna/build/generated.h"
#include "lang/luna/build/selection.h"
#include "lang/luna/build/signatures.h"
#include "lang/luna/build/units.h"
#include "launch/probes/command_line.h"

/* If it were exported, a user's function named `read` or `time` would replace the C library's for the runtime
 * and for MPI. The sanitizers' own entry points must stay visible. */
static const char EXPORTS[] = "{ global: __*; local: *; };\n";

static int give_up(const struct workshop *workshop, int status)
{
    tell_user("%s", workshop->err.text);
    return status;
}

static char *program_recipe(const struct workshop *workshop, bool with_mpi)
{
    const struct toolchain *toolchain = &workshop->toolchain;
    char *recipe =
        text_format("%s\n%s%s\n", toolchain->compilers[LANGUAGE_CXX].recipe,
                    toolchain->compilers[LANGUAGE_C].recipe, with_mpi ? toolchain->mpi_recipe : "");
    command_line_add_all(&recipe, toolchain->link_options);
    command_line_add_all(&recipe, workshop->folders);
    command_line_add_all(&recipe, workshop->headers);
    FOR_EACH (unit, workshop->units) {
        const char *text = unit->kind == UNIT_GLUE ? workshop->glue_recipe : unit->text;
        text_append(&recipe, "\n%d %s", unit->kind, text ? text : unit->path);
    }
    return recipe;
}

static char *find_executable(const struct workshop *workshop, bool with_mpi)
{
    char *recipe = program_recipe(workshop, with_mpi);
    char *path = cache_find(&workshop->cache, (struct cache_key){recipe, workshop->stem, ""}, NULL);
    free(recipe);
    return path;
}

/* Where mpi.h is on the compiler's own path, only the symbols tell. */
static bool needs_mpi(struct workshop *workshop)
{
    bool is_needed = false;
    FOR_EACH (unit, workshop->units)
        is_needed |= unit->state == UNIT_CHOSEN && unit->uses_mpi;
    struct need *needs = unmet_needs(workshop);
    FOR_EACH (need, needs)
        is_needed |= text_starts_with(need->symbol, "MPI_");
    arrfree(needs);
    return is_needed && toolchain_read_mpi(&workshop->toolchain, &workshop->err) == 0;
}

struct link {
    char *exports; /* this and the next are on the bench */
    char *draft;
    char *output;
    bool with_mpi;
};

static bool run_linker(struct workshop *workshop, struct link *link)
{
    const struct toolchain *toolchain = &workshop->toolchain;
    char *line = NULL;
    command_line_add_all(&line, toolchain->compilers[LANGUAGE_CXX].command);
    text_append(&line, " -Xlinker --version-script -Xlinker");
    command_line_add(&line, link->exports);
    text_append(&line, " -o");
    command_line_add(&line, link->draft);
    FOR_EACH (unit, workshop->units) {
        if (unit->state == UNIT_CHOSEN)
            command_line_add(&line, unit->object);
    }
    command_line_add_all(&line, toolchain->link_options);
    link->with_mpi = needs_mpi(workshop);
    if (link->with_mpi)
        command_line_add_all(&line, toolchain->mpi.library_options);
    return command_line_run(line, &link->output);
}

/* Sets `is_linked`, unless the linker fails. */
static int select_and_link(struct workshop *workshop, struct link *link, enum effort effort, bool *is_linked)
{
    int status = select_units(workshop, effort);
    if (status != 0)
        return status;
    if (complain_of_botched_imports(workshop))
        return EXIT_NOT_EXECUTABLE;
    *is_linked = run_linker(workshop, link);
    return 0;
}

/* A file that was passed over is an input too: after a change it may be needed. */
static int keep_executable(struct workshop *workshop, const struct link *link, char **executable)
{
    char **inputs = NULL;
    FOR_EACH (unit, workshop->units) {
        if (unit->state == UNIT_CHOSEN)
            show_messages(unit);
        if (!unit->text)
            texts_add_once(&inputs, unit->path);
        FOR_EACH (input, unit->inputs)
            texts_add_once(&inputs, *input);
    }
    fputs(link->output, stderr);
    toolchain_list_archives(&workshop->toolchain, &inputs);
    char *recipe = program_recipe(workshop, link->with_mpi);
    *executable = cache_keep(&workshop->cache, (struct cache_key){recipe, workshop->stem, ""}, link->draft,
                             inputs, &workshop->err);
    free(recipe);
    texts_free(inputs);
    return *executable ? 0 : give_up(workshop, EXIT_PARLENS_FAILED);
}

static int assemble(struct workshop *workshop, struct link *link, char **executable)
{
    if (text_file_write(link->exports, EXPORTS, &workshop->err) < 0)
        return give_up(workshop, EXIT_PARLENS_FAILED);
    units_outline(workshop);
    bool is_linked = false;
    int status = select_units(workshop, EFFORT_LIBRARIES);
    if (status == 0)
        status = select_and_link(workshop, link, EFFORT_PROGRAMS, &is_linked);
    /* What only a spare function needs may be missing. */
    if (status == 0 && !is_linked && workshop->spares) {
        units_leave_out_spares(workshop);
        status = select_and_link(workshop, link, EFFORT_PROGRAMS, &is_linked);
    }
    if (status == 0 && !is_linked)
        status = select_and_link(workshop, link, EFFORT_ALL, &is_linked);
    if (status != 0)
        return status;
    if (!is_linked)
        complain_of_link(workshop, link->output);
    else if (!complain_of_signatures(workshop, link->draft))
        return keep_executable(workshop, link, executable);
    return EXIT_NOT_EXECUTABLE;
}

static int find_or_make(struct workshop *workshop, char **executable)
{
    if (cache_open(&workshop->cache, &workshop->err) < 0)
        return give_up(workshop, EXIT_PARLENS_FAILED);
    if (units_gather(workshop) < 0)
        return give_up(workshop, EXIT_USAGE);
    if ((*executable = find_executable(workshop, false)) || (*executable = find_executable(workshop, true)))
        return 0;
    if (toolchain_check(&workshop->toolchain, LANGUAGE_CXX, &workshop->err) < 0 ||
        cache_open_bench(&workshop->cache, &workshop->err) < 0)
        return give_up(workshop, EXIT_PARLENS_FAILED);
    if (isatty(STDERR_FILENO))
        tell_user("compiling the user code");
    struct link link = {.exports = text_format("%s/exports", workshop->cache.bench),
                        .draft = text_format("%s/program", workshop->cache.bench)};
    int status = assemble(workshop, &link, executable);
    free(link.exports);
    free(link.draft);
    free(link.output);
    return status;
}

int luna_build(const struct luna_build_request *request, char **executable)
{
    /* If it were ignored, as a parent may have left it, no compiler's status could be had. */
    signal(SIGCHLD, SIG_DFL);
    const char *name = path_leaf(request->program->files[0]->name);
    const char *ending = strrchr(name, '.');
    struct workshop workshop = {
        .request = request,
        .called = reachable_functions(request->program),
        .stem = text_format("%.*s", (int)(ending ? (size_t)(ending - name) : strlen(name)), name)};
    workshop.spares = spare_functions(request->program, workshop.called);
    toolchain_create(&workshop.toolchain, request->family, request->launcher);
    int status = find_or_make(&workshop, executable);
    cache_close(&workshop.cache);
    toolchain_free(&workshop.toolchain);
    units_free(workshop.units);
    texts_free(workshop.folders);
    texts_free(workshop.headers);
    free(workshop.stem);
    arrfree(workshop.called);
    arrfree(workshop.spares);
    free(workshop.glue_recipe);
    return status;
}
