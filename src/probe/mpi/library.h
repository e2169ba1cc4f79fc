/* The MPI library that this probe was built for, and the way to call it without being intercepted. */
#pragma once

#define OMPI_SKIP_MPICXX
#include <mpi.h>
#include <stddef.h>

#include "log/mpi_events.h"
#include "probe/attach.h"

/* The header tells how things are spelt, but not how the library behaves: any library may stand behind the
 * standard ABI, and a probe also serves older and newer versions, whose functions differ. */
enum {
    HANDLES_ARE_NUMBERS = sizeof(MPI_Comm) == sizeof(int)
};
extern bool library_is_mpich;

extern const struct probe_host *probe_host;

void library_adopt(const struct probe_host *host);

extern _Atomic enum mpi_phase world_phase;
extern _Atomic int open_sessions;

#define REAL(name) ((typeof(&PMPI_##name))probe_host->targets[PROFILING_ENTRY(MPI_##name)])

/* For a function that the header may not declare. It is NULL if the library lacks it. */
#define REAL_AS(type, name) ((type *)probe_host->targets[PROFILING_ENTRY(MPI_##name)])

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
