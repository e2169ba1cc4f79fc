/* Checksums a buffer's data, and never touches memory that the kernel does not call readable. */
#pragma once

#include "probe/mpi/sides.h"

enum digest_extent {
    DIGEST_NONE,
    DIGEST_SAMPLE, /* a few pieces, at a cost that does not grow with the buffer */
    DIGEST_WHOLE
};

struct digest {
    bool is_readable;
    uint64_t hash;
    uint64_t ticks; /* its cost, estimated: a measurement would count the time slices of other processes */
};

/* The map must have its places. */
struct digest digest_of(const struct buffer_use *use, enum digest_extent extent);

/* Whether the whole pages in [low, high) are the host's, and can be read. */
bool pages_are_readable(uintptr_t low, uintptr_t high);
