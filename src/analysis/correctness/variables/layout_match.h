/* Lays a datatype over the type of a variable, and finds the first element that the variable does not have.
 */
#pragma once

#include "log/type_map.h"
#include "source/variables/data_type.h"

/* Offsets count from the start of the variable. Data outside [0, size) is not compared. */
struct overlay {
    const struct data_type *type; /* repeated, if `size` is larger than it */
    int64_t size;
    const struct type_map *map;
    int64_t count;
    int64_t anchor;
};

struct disagreement {
    const struct type_map *element;
    int64_t offset;
    const struct data_type *scalar; /* what the variable has there, or begins within the element */
    int64_t scalar_offset;
};

/* Compares a bounded number of runs, as both sides repeat themselves. */
bool overlay_disagrees(const struct overlay *overlay, struct disagreement *found);
