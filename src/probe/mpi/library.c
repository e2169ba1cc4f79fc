#include "probe/mpi/library.h"

const struct probe_host *probe_host;
_Atomic enum mpi_phase world_phase = PHASE_BEFORE_INIT;
_Atomic int open_sessions;
