#include "base/site_probe.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/mpi_library.h"
#include "base/shell_word.h"

bool site_probe_path(const char *folder, const char *library, char path[PATH_MAX])
{
    uint64_t fingerprint = 0;
    return mpi_library_fingerprint(library, &fingerprint) &&
           snprintf(path, PATH_MAX, "%s/" SITE_PROBE_PREFIX "%s-%016" PRIx64 ".so", folder, PROBE_STAMP,
                    fingerprint) < PATH_MAX;
}

static bool has_probe(const char *folder, const char *library, char path[PATH_MAX])
{
    return folder[0] && site_probe_path(folder, library, path) && access(path, F_OK) == 0;
}

bool site_probe_find(const char *user_folder, const char *installed_folder, const char *library,
                     char path[PATH_MAX])
{
    return has_probe(user_folder, library, path) || has_probe(installed_folder, library, path);
}

void site_probe_advise(const char *library, char *advice, size_t size)
{
    char mpicc[PATH_MAX];
    char word[SHELL_WORD_SIZE(PATH_MAX)] = "PATH-OF-ITS-MPICC";
    /* An MPI that offers both its own ABI and the standard one has a wrapper for each. */
    bool has_standard_abi = strstr(library, "/libmpi_abi.") != NULL;
    if ((has_standard_abi && mpi_library_find_tool(library, "mpicc_abi", mpicc)) ||
        mpi_library_find_tool(library, "mpicc", mpicc))
        shell_word_write(word, mpicc);
    snprintf(advice, size, "no probe fits %s; build one with: parlens probe build --mpicc %s", library, word);
}
