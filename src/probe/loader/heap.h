/* Stands in front of the allocator. Until a process has MPI, every call is only passed on. */
#pragma once

#include "probe/heap_table.h"

/* Starts to follow the allocations. Returns NULL unless the allocator is glibc's: others have further ways to
 * free a block, which would leave stale entries. */
struct heap_table *heap_follow(void);
