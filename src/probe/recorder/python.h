/* The Python lines behind a call that mpi4py makes. They stand in for the interpreter's own stack, which is
 * the same for every line of a script. It needs CPython 3.9 or later, and does nothing in any other process.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_SCRIPT_FRAMES = 16
};

struct script_stack {
    uintptr_t fingerprint; /* 0 if the call has no such stack */
    size_t depth;
    struct {
        const char *function; /* "NAME\nFILE"; one pointer for each function, for the life of the process */
        unsigned line;
    } frames[MAX_SCRIPT_FRAMES];
};

extern bool python_is_present;

void python_detect(void);

/* Briefly takes the interpreter's lock, as mpi4py does again when the call returns. */
void python_read_stack(struct script_stack *stack, uintptr_t caller);
