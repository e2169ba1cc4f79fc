#include "probe/loader/probe_choice.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/mpi_family.h"
#include "base/site_probe.h"
#include "log/ring_writer.h"

static char user_folder[PATH_MAX];

void probe_choice_read_environment(void)
{
    const char *folder = getenv(PROBE_FOLDER_VARIABLE);
    snprintf(user_folder, sizeof user_folder, "%s", folder ? folder : "");
}

static bool find_own_folder(char folder[PATH_MAX])
{
    Dl_info loader = {0};
    if (!dladdr(user_folder, &loader) || !realpath(loader.dli_fname, folder))
        return false;
    *strrchr(folder, '/') = '\0';
    return true;
}

/* The name says which version of a binary interface, and the symbol says whose: libmpi.so.12 was once Open
 * MPI's. */
static bool find_built_in_probe(const char *folder, void *library, const char *library_path,
                                char path[PATH_MAX])
{
    const struct mpi_family *family = mpi_family_of_library(library_path);
    if (!family && realpath(library_path, path))
        family = mpi_family_of_library(path);
    return family && dlsym(library, family->marker_symbol) &&
           snprintf(path, PATH_MAX, "%s/libparlens-%s.so", folder, family->name) < PATH_MAX &&
           access(path, F_OK) == 0;
}

probe_attach_function *probe_choose(void *library, const char *library_path, const char *ring_folder)
{
    char own_folder[PATH_MAX];
    char path[PATH_MAX];
    if (!find_own_folder(own_folder))
        return NULL;
    bool is_found = site_probe_find(user_folder, own_folder, library_path, path) ||
                    find_built_in_probe(own_folder, library, library_path, path);
    /* Privately, so that the probe's unwinder does not replace the one that C++ exceptions use. */
    void *probe = is_found ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    probe_attach_function *attach = probe ? (probe_attach_function *)dlsym(probe, PROBE_ATTACH_NAME) : NULL;
    if (attach)
        return attach;
    const char *problem = is_found ? dlerror() : NULL;
    char advice[PATH_MAX];
    site_probe_advise(library_path, advice, sizeof advice);
    ring_report_trouble(ring_folder, "%s%s%s", problem ? problem : "", problem ? "; " : "", advice);
    return NULL;
}

task_probe_start_function *probe_choose_for_tasks(const char *ring_folder)
{
    char own_folder[PATH_MAX];
    char path[PATH_MAX];
    if (!find_own_folder(own_folder) ||
        snprintf(path, sizeof path, "%s/libparlens-tasks.so", own_folder) >= PATH_MAX)
        return NULL;
    void *probe = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    task_probe_start_function *start =
        probe ? (task_probe_start_function *)dlsym(probe, TASK_PROBE_START_NAME) : NULL;
    if (!start)
        ring_report_trouble(ring_folder, "%s", dlerror());
    return start;
}
