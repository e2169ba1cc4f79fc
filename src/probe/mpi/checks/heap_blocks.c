#include "probe/mpi/checks/heap_blocks.h"

#include "probe/mpi/checks/own_memory.h"
#include "probe/mpi/library.h"

static bool search_bucket(unsigned level, uintptr_t granule, uintptr_t address, struct heap_block *block)
{
    const struct heap_entry *bucket = heap_bucket(probe_host->heap, level, granule);
    for (const struct heap_entry *entry = bucket; entry < bucket + HEAP_WAYS; entry++) {
        uintptr_t start = heap_read(&entry->start);
        size_t size = heap_read(&entry->end) - start;
        if (start && size < heap_level_limit(level) && (address - start < size || address == start)) {
            *block = (struct heap_block){start, size, heap_read(&entry->caller), entry};
            return true;
        }
    }
    return false;
}

static bool search_own_granules(uintptr_t address, struct heap_block *block)
{
    for (unsigned level = 0; level < HEAP_LEVELS; level++) {
        if (search_bucket(level, address, address, block))
            return true;
    }
    return false;
}

bool heap_block_at(uintptr_t start, struct heap_block *block)
{
    return probe_host->heap && search_own_granules(start, block) && block->start == start;
}

bool heap_block_of(uintptr_t address, struct heap_block *block)
{
    if (!probe_host->heap)
        return false;
    if (search_own_granules(address, block))
        return true;
    for (unsigned level = 0; level < HEAP_LEVELS; level++) {
        size_t granule = (size_t)1 << heap_granule_bits(level);
        for (size_t back = granule; back <= heap_level_limit(level) && back <= address; back += granule) {
            if (search_bucket(level, address - back, address, block))
                return true;
        }
    }
    return false;
}

bool heap_block_before(uintptr_t end, struct heap_block *block)
{
    return heap_block_of(end - 1, block) && block->start + block->size == end;
}

bool heap_block_is_confirmed(const struct heap_block *block)
{
    /* glibc keeps a chunk's size, and three flags, in the word before it. */
    enum {
        CHUNK_FLAGS = 7,
        CHUNK_IS_MAPPED = 2,
        MOST_SLACK = 128
    };
    uintptr_t header = 0;
    if (own_memory_read(block->start - sizeof header, &header, 1) == 0)
        return true;
    size_t chunk_size = header & ~(uintptr_t)CHUNK_FLAGS;
    return chunk_size > block->size && ((header & CHUNK_IS_MAPPED) || chunk_size - block->size <= MOST_SLACK);
}
