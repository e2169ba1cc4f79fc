#include "base/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE_BYTES = 2 * 1024 * 1024,
    /* Below this, the unused part of the last huge page would show in the process's size. */
    LARGE_HEAP_BYTES = 8 * HUGE_PAGE_BYTES,
    GROWTH_BYTES = 16 * HUGE_PAGE_BYTES
};

void heap_follow_growth(void)
{
    static char *start;
    static char *advised_end;
    char *end = sbrk(0);
    if (!start)
        start = end - (uintptr_t)end % (uintptr_t)getpagesize();
    if (end - start < LARGE_HEAP_BYTES || end == advised_end)
        return;
    if (!advised_end) {
        mallopt(M_TOP_PAD, GROWTH_BYTES);
        mallopt(M_MMAP_THRESHOLD, GROWTH_BYTES);
    }
    advised_end = end;
    madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
}
