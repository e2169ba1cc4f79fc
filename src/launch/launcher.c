#include "launch/launcher.h"

#include <limits.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/mpi_library.h"
#include "base/site_probe.h"
#include "base/text.h"
#include "launch/installation.h"
#include "launch/mpi_detection.h"
#include "launch/probes/probe_shelf.h"
#include "launch/program.h"
#include "launch/task_job.h"

bool is_launcher(const char *name)
{
    static const char *const PREFIXES[] = {"mpiexec", "mpirun", "orterun", "prterun", "oshrun", "srun"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        size_t length = strlen(PREFIXES[i]);
        const char *leaf = path_leaf(name);
        if (strncmp(leaf, PREFIXES[i], length) == 0 && (leaf[length] == '\0' || leaf[length] == '.'))
            return true;
    }
    return false;
}

char *launcher_beside(const char *library)
{
    char path[PATH_MAX];
    return library && mpi_library_find_tool(library, "mpiexec", path) ? text_copy(path) : NULL;
}

char *launcher_find(const struct mpi_family *family)
{
    char *suffixed = text_format("mpiexec.%s", family->name);
    char *found = program_find(suffixed);
    free(suffixed);
    if (found)
        return found;
    found = program_find("mpiexec");
    if (found && launcher_family(found) != family) {
        free(found);
        return NULL;
    }
    return found;
}

const struct mpi_family *launcher_family(const char *path)
{
    char resolved[PATH_MAX];
    if (!realpath(path, resolved))
        return NULL;
    if (strstr(path_leaf(resolved), "hydra"))
        return mpi_family_named("mpich");
    char *version = program_output((char *[]){resolved, "--version", NULL});
    bool is_open_mpi = version && (strstr(version, "Open MPI") || strstr(version, "OpenRTE"));
    bool is_mpich = version && strstr(version, "HYDRA");
    free(version);
    if (is_open_mpi)
        return mpi_family_named("openmpi");
    return is_mpich ? mpi_family_named("mpich") : NULL;
}

/* A job that cannot be checked should not run for hours first. Behind a script the library is only a guess.
 */
static int require_probe(const char *program, const char *library, struct error *err)
{
    const struct mpi_family *family = mpi_family_of_library(library);
    char *built_in = family ? installed_library(family->name) : NULL;
    bool has_probe = (built_in && access(built_in, F_OK) == 0) || probe_shelf_serves(library);
    free(built_in);
    if (has_probe || !program_links_mpi(program))
        return 0;
    site_probe_advise(library, err->text, sizeof err->text);
    return -1;
}

/* Sets `family`, which starts as the user's choice or NULL, if the library or its launcher tells it. */
static char *choose_launcher(const char *library, const struct mpi_family **family)
{
    char *own = launcher_beside(library);
    const struct mpi_family *detected = library ? mpi_family_of_library(library) : NULL;
    /* Any MPI may stand behind the standard ABI. */
    detected = !detected && own ? launcher_family(own) : detected;
    *family = *family ? *family : detected;
    if (own && *family == detected)
        return own;
    free(own);
    return *family ? launcher_find(*family) : program_find("mpiexec");
}

char **launcher_command(char *const *command, int ranks, const struct mpi_family *family, struct error *err)
{
    /* The dataflow runtime's arguments are no programs, and it uses any MPI that starts it. */
    bool runs_tasks = program_runs_tasks(command[0]);
    char *library = detect_mpi_library(runs_tasks ? (char *[]){command[0], NULL} : command);
    if (library && !runs_tasks && require_probe(command[0], library, err) < 0) {
        free(library);
        return NULL;
    }
    char *launcher = choose_launcher(library, &family);
    bool has_library = library != NULL;
    free(library);
    if (!launcher) {
        if (family || has_library)
            fail(err,
                 "no mpiexec of %s was found; put it on PATH, or name it: parlens run -- LAUNCHER -n %d %s",
                 family ? family->title : "the program's MPI", ranks, command[0]);
        else if (runs_tasks)
            fail(err, "%d ranks need MPI, and there is no mpiexec on PATH; install MPI or load its module",
                 ranks);
        else
            fail(err,
                 "no MPI was found in %s, and there is no mpiexec on PATH; install MPI or load its module",
                 command[0]);
        return NULL;
    }
    family = family ? family : launcher_family(launcher);

    char **words = NULL;
    arrput(words, launcher);
    if (family && family->oversubscribe_option)
        arrput(words, text_copy(family->oversubscribe_option));
    arrput(words, text_copy("-n"));
    arrput(words, text_format("%d", ranks));
    for (char *const *word = command; *word; word++)
        arrput(words, text_copy(*word));
    arrput(words, NULL);
    return words;
}
