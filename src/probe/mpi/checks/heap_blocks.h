/* The program's heap blocks, by the size that it asked for. Any thread may call. */
#pragma once

#include "probe/heap_table.h"

struct heap_block {
    uintptr_t start;
    size_t size;
    uintptr_t allocated_by; /* a return address */
    const struct heap_entry *entry;
};

/* The block that holds an address, or an empty one that starts there. False means unknown, not "no block". */
bool heap_block_of(uintptr_t address, struct heap_block *block);

/* The block that ends just before an address. The allocator's own record lies there, and so no other block.
 */
bool heap_block_before(uintptr_t end, struct heap_block *block);

/* Quicker, and for a block's first byte only. */
bool heap_block_at(uintptr_t start, struct heap_block *block);

/* Whether a block that was found earlier is still there. A zeroed one is not. */
static inline bool heap_block_lasts(const struct heap_block *block)
{
    return block->entry && heap_read(&block->entry->start) == block->start &&
           heap_read(&block->entry->end) == block->start + block->size;
}

/* Asks the allocator's own record too, before a finding rests on the size: a library that is bound directly
 * to libc frees blocks unseen. */
bool heap_block_is_confirmed(const struct heap_block *block);
