#include "probe/mpi/pending/free_watch.h"

#include "probe/mpi/checks/heap_blocks.h"
#include "probe/mpi/library.h"
#include "probe/mpi/pending/sampling.h"

enum {
    TICKS_PER_WATCH = 3,
    /* The search for a block around an address is slow, so later visits look only for one that starts there.
     */
    SEARCHED_VISITS = 16
};

static bool find_block(const struct call *call, uintptr_t address, struct heap_block *block)
{
    if (heap_block_at(address, block))
        return true;
    return (sampling.takes_all || sample_of_site(call)->visits < SEARCHED_VISITS) &&
           heap_block_of(address, block) && heap_block_is_confirmed(block);
}

struct heap_watch *free_watch_begin(const struct call *call, uintptr_t address)
{
    struct heap_table *heap = probe_host->heap;
    uint64_t in_use = heap ? heap->buffer_watches_in_use : UINT64_MAX;
    if (in_use == UINT64_MAX)
        return NULL;
    budget_spend(BUDGET_CALLS, call, TICKS_PER_WATCH);
    struct heap_block block;
    if (!find_block(call, address, &block))
        return NULL;
    int index = __builtin_ctzl(~in_use);
    struct heap_watch *watch = &heap->buffer_watches[index];
    heap_write(&watch->start, block.start);
    heap_write(&watch->freed_by, 0);
    heap_write(&heap->buffer_watches_in_use, in_use | UINT64_C(1) << index);
    return watch;
}

void free_watch_end(const struct heap_watch *watch)
{
    if (!watch)
        return;
    struct heap_table *heap = probe_host->heap;
    uint64_t bit = UINT64_C(1) << (watch - heap->buffer_watches);
    heap_write(&heap->buffer_watches_in_use, heap->buffer_watches_in_use & ~bit);
}

struct mark free_watch_place(struct call *call, const struct heap_watch *watch)
{
    uintptr_t freed_by = heap_read(&watch->freed_by);
    if (library_kind_at(freed_by) != LIBRARY_PROGRAM)
        return (struct mark){0};
    struct recorder *recorder = call->recorder;
    struct stack stack = {.depth = 1, .addresses = {freed_by - 1}};
    return (struct mark){recorder->ring.stream, site_define_stack(&recorder->sites, &recorder->ring, &stack)};
}
