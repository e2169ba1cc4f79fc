#include "flow/net/transport_choice.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/flow_settings.h"
#include "base/memory.h"
#include "base/mpi_family.h"

/* The innermost launcher first: mpiexec may run inside a Slurm job. */
static const struct {
    const char *variable;
    const char *family;
} LAUNCHER_SIGNS[] = {
    {"OMPI_COMM_WORLD_SIZE", "openmpi"},
    {"PMI_FD", "mpich"},
    {"PMI_PORT", "mpich"},
    {"PMIX_RANK", "openmpi"},
};

static const char *const SIZE_VARIABLES[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};

static const char *family_of_launcher(void)
{
    for (size_t i = 0; i < COUNT_OF(LAUNCHER_SIGNS); i++) {
        if (getenv(LAUNCHER_SIGNS[i].variable))
            return LAUNCHER_SIGNS[i].family;
    }
    return NULL;
}

static const char *family_in_process(void)
{
    for (size_t i = 0; i < MPI_FAMILY_COUNT; i++) {
        if (dlsym(RTLD_DEFAULT, MPI_FAMILIES[i].marker_symbol))
            return MPI_FAMILIES[i].name;
    }
    return NULL;
}

/* If they cannot reach one another, each would run the whole program by itself. */
static bool launcher_started_several(void)
{
    for (size_t i = 0; i < COUNT_OF(SIZE_VARIABLES); i++) {
        const char *size = getenv(SIZE_VARIABLES[i]);
        if (size)
            return strcmp(size, "1") != 0;
    }
    return false;
}

static void find_plug_in(const char *choice, char path[PATH_MAX])
{
    Dl_info library = {0};
    dladdr(LAUNCHER_SIGNS, &library);
    const char *slash = strrchr(library.dli_fname, '/');
    int folder_length = slash ? (int)(slash + 1 - library.dli_fname) : 0;
    if (strchr(choice, '/'))
        snprintf(path, PATH_MAX, "%s", choice);
    else
        snprintf(path, PATH_MAX, "%.*sparlens/libparlens-flow-%s.so", folder_length, library.dli_fname,
                 choice);
}

int transport_choose(struct transport **transport, struct error *err)
{
    *transport = NULL;
    const char *own = family_in_process();
    const char *family = own ? own : family_of_launcher();
    if (!family && !launcher_started_several())
        return 0;
    const char *setting = getenv(FLOW_MPI_VARIABLE);
    bool is_chosen = setting && setting[0] && (!own || strchr(setting, '/'));
    if (!family && !is_chosen)
        return fail(err, "srun started several tasks without a way to reach one another; "
                         "add --mpi=pmix for Open MPI, or --mpi=pmi2 for MPICH");
    char path[PATH_MAX];
    find_plug_in(is_chosen ? setting : family, path);
    /* Globally, as Open MPI's own plug-ins need its symbols. */
    void *plug_in = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    transport_open_function *open =
        plug_in ? (transport_open_function *)dlsym(plug_in, TRANSPORT_OPEN_NAME) : NULL;
    if (!open)
        return fail(err, "the dataflow runtime has no transport for this MPI: %s", dlerror());
    *transport = open(own != NULL);
    if ((*transport)->ranks == 1 && launcher_started_several())
        return fail(err,
                    "the launcher started several ranks, but the MPI library that %s loads sees only one; "
                    "put the launcher's own library folder in LD_LIBRARY_PATH",
                    path);
    return 0;
}
