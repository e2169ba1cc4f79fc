/* The contract between the loader and a probe. */
#pragma once

#include "probe/call_frame.h"
#include "probe/heap_table.h"

enum {
#define FUNCTION(name, ...) FUNCTION_##name,
#include "probe/mpi_functions.def"
#undef FUNCTION
    FUNCTION_COUNT,
    ENTRY_COUNT = 2 * FUNCTION_COUNT
};

#define PROFILING_ENTRY(name) (2 * FUNCTION_##name + 1)

/* It lives as long as the process. */
struct probe_host {
    const char *ring_folder;
    struct heap_table *heap; /* NULL if allocations are not followed */
    call_handler *forward;   /* makes a call without recording it */
    void *
        targets[ENTRY_COUNT]; /* the functions that the program would have called; NULL where there is none */
    /* The target is another tool's wrapper. Its own calls to MPI come back to us, and those are the real
     * ones. */
    bool leads_to_tool[ENTRY_COUNT];
};

/* Returns the handler for all calls from now on, or NULL if the probe cannot record. */
typedef call_handler *probe_attach_function(const struct probe_host *host);
#define PROBE_ATTACH_NAME "parlens_probe_attach"
