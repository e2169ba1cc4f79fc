/* Whether a buffer leaves the object in which it begins. This file uses libc alone. */
#pragma once

#include "log/type_map.h"

/* The offset of the map's first byte of data. The map has data, and its places. */
int64_t type_map_anchor(const struct type_map *map);

/* Whether `count` items, whose anchor is `anchor` bytes into an object of `size` bytes, provably leave it.
 * A datatype may gather separate variables by their addresses, so data that lies elsewhere proves nothing: a
 * run of bytes, or a regular repetition, must cross the object's edge. The span must not overflow. */
bool type_map_overruns(const struct type_map *map, int64_t count, int64_t anchor, int64_t size);
