/* The MPI library that this probe was built for, and the way to call it without being intercepted. */
#pragma once

#define OMPI_SKIP_MPICXX
#include <mpi.h>
#include <stddef.h>

#include "log/mpi_events.h"
#include "probe/attach.h"

#ifdef MPICH
enum {
    IS_MPICH = true
};
#else
enum {
    IS_MPICH = false
};
#endif

extern const struct probe_host *probe_host;

extern _Atomic enum mpi_phase world_phase;
extern _Atomic int open_sessions;

#define REAL(name) ((typeof(&PMPI_##name))probe_host->targets[PROFILING_ENTRY(MPI_##name)])

/* A handle is a pointer in one library and an int in another. The log holds its bits, unsigned. */
#define HANDLE_BITS(handle) ((uint64_t)(uintptr_t)(handle)&mask_of_size(sizeof(typeof(handle))))

static inline uint64_t mask_of_size(size_t size)
{
    return size < sizeof(uint64_t) ? UINT32_MAX : UINT64_MAX;
}

static inline bool mpi_world_is_open(void)
{
    return world_phase == PHASE_OPEN;
}

static inline bool mpi_is_usable(void)
{
    return mpi_world_is_open() || open_sessions > 0;
}
