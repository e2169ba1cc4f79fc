#pragma once

#include "base/containers.h"

/* As hmgeti(), but quicker for a map that mostly has few keys. */
#define SMALL_MAP_INDEX(map, wanted)                                                                 \
    ({                                                                                               \
        enum {                                                                                       \
            MOST_KEYS_SCANNED = 8                                                                    \
        };                                                                                           \
        typeof((map)->key) wanted_key = (wanted);                                                    \
        ptrdiff_t key_index = hmlen(map) - 1;                                                        \
        if (key_index >= MOST_KEYS_SCANNED)                                                          \
            key_index = hmgeti(map, wanted_key);                                                     \
        while (key_index >= 0 && memcmp(&(map)[key_index].key, &wanted_key, sizeof wanted_key) != 0) \
            key_index--;                                                                             \
        key_index;                                                                                   \
    })
