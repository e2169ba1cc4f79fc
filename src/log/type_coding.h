/* A type map as a list of values. Children come before their parents, and the last node is the datatype:
 *
 *     basic type, size
 *     BASIC_NONE, extent, low, high, lacks places, blocks, (child's position, offset, count, stride)...
 *
 * All but a node's first value are signed. */
#pragma once

#include "log/type_map.h"

/* Returns how many values it wrote, or 0 if the map is too large. */
size_t type_map_encode(const struct type_map *map, uint64_t *values, size_t room);

/* Returns a new reference, or NULL if the list is malformed. */
const struct type_map *type_map_decode(const uint64_t *values, size_t count);
