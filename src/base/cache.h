#pragma once

#include <stddef.h>

enum {
    CACHE_LINE_BYTES = 64
};

/* Starts to bring them into the processor's cache. They need not exist. */
static inline void prefetch_bytes(const void *start, size_t size)
{
    for (size_t done = 0; done < size; done += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + done);
}
