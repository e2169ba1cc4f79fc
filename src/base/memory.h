/* Allocation for the tool's own processes: it succeeds or the process aborts. Not for probes. */
#pragma once

#include <stddef.h>
#include <string.h>

#define NEW(type) ((type *)allocate(1, sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* AddressSanitizer looks for leaks and stale pointers, among the objects that malloc() makes. */
#ifdef __SANITIZE_ADDRESS__
#define MEMORY_IS_CHECKED 1
#else
#define MEMORY_IS_CHECKED 0
#endif

/* Zeroed memory. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, size_t size) __attribute__((returns_nonnull));

/* Zeroes an object of a few cache lines on a hot path. For the whole of it GCC would use `rep stos`, which is
 * slow to start and holds up the loads that follow. */
static inline void clear_in_pieces(void *object, size_t size)
{
    enum {
        PIECE_BYTES = 64
    };
#pragma GCC unroll 4
    for (size_t done = 0; done < size; done += PIECE_BYTES)
        memset((char *)object + done, 0, size - done < PIECE_BYTES ? size - done : PIECE_BYTES);
}
