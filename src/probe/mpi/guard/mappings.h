/* The process's memory, as /proc/self/maps lists it. The caller holds the guard's lock, and no page is
 * closed.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uintptr_t low;
    uintptr_t high;
    int protection; /* PROT_NONE unless it is plain, writable memory */
    bool is_main_stack;
};

/* NULL if nothing is mapped there. The answer may be a few milliseconds old, and lasts until the next call.
 */
const struct mapping *mapping_at(uintptr_t address);
