#include "probe/mpi/library.h"

#include <dlfcn.h>

#include "probe/recorder/modules.h"

const struct probe_host *probe_host;
bool library_is_mpich;
_Atomic enum mpi_phase world_phase = PHASE_BEFORE_INIT;
_Atomic int open_sessions;

void library_adopt(const struct probe_host *host)
{
    probe_host = host;
#ifdef MPICH
    library_is_mpich = true;
#else
    library_is_mpich = dlsym(RTLD_DEFAULT, "MPIR_Err_create_code") != NULL;
#endif
    modules_set_mpi_library((uintptr_t)REAL(Init));
}
