#pragma once

#include <stddef.h>
#include <sys/mman.h>

/* Zeroed memory that costs nothing until it is touched and leaves the program's heap alone. NULL on failure.
 */
static inline void *pages_reserve(size_t size)
{
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}
