/* Whether buffers share a byte, by their type maps. What is too costly to decide counts as false. The caller
 * holds the tables. */
#pragma once

#include "probe/mpi/sides.h"

bool buffer_overlaps_itself(const struct buffer_use *use);

/* Also gives the address of one such byte. */
bool buffers_overlap_at(const struct buffer_use *first, const struct buffer_use *second, uintptr_t *shared);
