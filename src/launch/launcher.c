#include "launch/launcher.h"

#include <libgen.h>
#include <limits.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "launch/mpi_detection.h"
#include "launch/program.h"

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

/* A library in PREFIX/lib has its launcher in PREFIX/bin. A distribution's are told apart by a suffix there.
 */
static char *launcher_beside(const char *library, const char *name)
{
    char resolved[PATH_MAX];
    if (!library || !realpath(library, resolved))
        return NULL;
    char *prefix = dirname(dirname(resolved));
    if (strcmp(prefix, "/usr/lib") == 0)
        prefix = dirname(prefix);
    char *path = text_format("%s/bin/%s", prefix, name);
    if (access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

char *launcher_find(const struct mpi_family *family, const char *library)
{
    char *suffixed = text_format("mpiexec.%s", family->name);
    char *found = launcher_beside(library, suffixed);
    found = found ? found : launcher_beside(library, "mpiexec");
    found = found ? found : program_find(suffixed);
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

char **launcher_command(char *const *command, int ranks, const struct mpi_family *family, struct error *err)
{
    char *library = detect_mpi_library(command);
    const struct mpi_family *detected = library ? mpi_family_of_library(library) : NULL;
    family = family ? family : detected;
    char *launcher =
        family ? launcher_find(family, family == detected ? library : NULL) : program_find("mpiexec");
    free(library);
    if (!launcher) {
        if (family)
            fail(err,
                 "no mpiexec of %s was found; put it on PATH, or name it: parlens run -- LAUNCHER -n %d %s",
                 family->title, ranks, command[0]);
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
