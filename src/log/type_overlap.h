/* Whether data that type maps describe shares a byte. Interleaved columns of a matrix do not.
 *
 * The work is bounded. The answer is false where that does not suffice, and for a map without places. This
 * file uses libc alone. */
#pragma once

#include "log/type_map.h"

/* `count` items whose offsets count from `origin`. Their span must not overflow. */
struct type_data {
    const struct type_map *map;
    int64_t count;
    int64_t origin;
};

/* If these return true, `shared` is one of the bytes. */
bool type_data_overlap(const struct type_data *first, const struct type_data *second, int64_t *shared);
bool type_data_overlaps_itself(const struct type_data *data, int64_t *shared);

/* Safe in a signal handler. */
bool type_data_holds(const struct type_data *data, int64_t byte);
