/* The memory that one member has attached to a dynamic window.
 *
 * An attachment may be announced through a value, and so come late in the order of the steps. An access to
 * memory that is not attached is a fault only if nothing later attaches it either. */
#pragma once

#include "model/mpi/history/actor.h"
#include "model/mpi/windows/faults.h"

enum {
    MAX_REGIONS = 4096
};

struct region {
    int64_t low;
    int64_t high;
    uint64_t detached_tick;
    const struct site *detached_at;
};

struct stray {
    int64_t byte;
    struct window_fault fault;
};

/* A zeroed one is empty. */
struct regions {
    struct region *attached; /* vectors */
    struct region *detached; /* the latest ones, in order */
    struct stray *strays;
    size_t last_hit;
    uint64_t forgotten_tick; /* of the last detachment that is no longer listed */
    bool has_overflowed;
};

void regions_attach(struct regions *regions, int64_t address, int64_t size);
void regions_detach(struct regions *regions, struct actor *owner, int64_t address, const struct site *site);

/* `fault` describes the access, as if it were a FAULT_NOT_ATTACHED. `known_tick` is the last of the owner's
 * that happened before it. */
void regions_check(struct regions *regions, uint64_t known_tick, const struct window_fault *fault);

/* For when nothing more can be attached. */
void regions_judge(struct regions *regions, struct fault_entry **faults);
void regions_free(struct regions *regions);
