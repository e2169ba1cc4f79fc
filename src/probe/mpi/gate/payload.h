/* The data of a call or a message, as a value for the debugger. */
#pragma once

#include "gate/terms.h"
#include "log/type_map.h"

struct region {
    uintptr_t address;
    int64_t count;
    const struct type_map *map; /* retained; NULL if there is no data, or if its type is unknown */
};

struct payload {
    struct gate_value value;
    void *packed; /* NULL where the value's bytes are the program's own */
};

struct region region_make(uintptr_t address, int64_t count, const struct type_map *map);
void region_release(struct region *region);

enum {
    WHOLE_REGION = -1
};

/* Its first `size` bytes, or the WHOLE_REGION, in the order of the type map. It has elements if they are all
 * of one plain type. The value is unset for memory that the host cannot read, such as a device's. */
struct payload payload_read(const struct region *region, int64_t size);
void payload_free(struct payload *payload);
