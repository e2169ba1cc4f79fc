#include "probe/mpi/guard/ranges.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "probe/mpi/guard/mappings.h"
#include "probe/mpi/guard/watches.h"
#include "probe/mpi/pending/paging.h"

enum {
    MAX_RANGES = 4096,
    MAX_RUNS = 1 << 20
};

struct range {
    uintptr_t low;
    uintptr_t high;
    bool hides_data; /* reads fault too */
    int protection;  /* when it is open; PROT_NONE if it is not to be guarded */
};

static struct {
    struct range ranges[MAX_RANGES];
    size_t count;
} lists[PAGE_KINDS];

struct listing {
    const struct buffer_use *use;
    enum sharing sharing;
    size_t runs;
    bool is_complete;
    struct range spared[2];
};

static bool meets(const struct range *range, uintptr_t low, uintptr_t high)
{
    return range->low < high && low < range->high;
}

static void add_range(struct listing *listing, enum page_kind kind, uintptr_t low, uintptr_t high)
{
    if (low >= high)
        return;
    size_t count = lists[kind].count;
    struct range *last = count ? &lists[kind].ranges[count - 1] : NULL;
    bool is_spared =
        kind == PAGES_SHARED && (listing->sharing == SHARING_NONE || meets(&listing->spared[0], low, high) ||
                                 meets(&listing->spared[1], low, high));
    if (is_spared || count == MAX_RANGES)
        listing->is_complete = false;
    else if (last && last->hides_data == listing->use->is_written && last->low <= low && low <= last->high)
        last->high = high > last->high ? high : last->high;
    else
        lists[kind].ranges[lists[kind].count++] =
            (struct range){low, high, listing->use->is_written, PROT_NONE};
}

static bool add_run(const struct type_run *run, void *context)
{
    struct listing *listing = context;
    uintptr_t low = listing->use->address + (uintptr_t)run->offset;
    uintptr_t high = low + (uintptr_t)run->length;
    add_range(listing, PAGES_SHARED, page_start(low), page_end(low));
    add_range(listing, PAGES_WHOLE, page_end(low), page_start(high));
    add_range(listing, PAGES_SHARED, page_start(high), page_end(high));
    return ++listing->runs < MAX_RUNS;
}

/* Splits a range that lies in several mappings. */
static void find_protections(struct listing *listing, enum page_kind kind)
{
    for (size_t i = 0; i < lists[kind].count; i++) {
        struct range *range = &lists[kind].ranges[i];
        const struct mapping *mapping = mapping_at(range->low);
        if (!mapping ||
            (kind == PAGES_SHARED && listing->sharing != SHARING_ALL && !mapping->is_main_stack)) {
            listing->is_complete = false;
            continue;
        }
        if (range->high > mapping->high && lists[kind].count < MAX_RANGES)
            lists[kind].ranges[lists[kind].count++] =
                (struct range){mapping->high, range->high, range->hides_data, PROT_NONE};
        range->high = range->high < mapping->high ? range->high : mapping->high;
        range->protection = mapping->protection;
    }
}

/* The signal handler needs its stack and the thread's own variables, and the kernel writes to those too. */
static void spare_handler_memory(struct listing *listing)
{
    stack_t stack = {0};
    sigaltstack(NULL, &stack);
    listing->spared[0] =
        (struct range){.low = (uintptr_t)stack.ss_sp, .high = (uintptr_t)stack.ss_sp + stack.ss_size};
    listing->spared[1] = (struct range){.low = (uintptr_t)&thread_recorder - PAGE_BYTES,
                                        .high = (uintptr_t)pthread_self() + PAGE_BYTES};
}

bool ranges_list(enum sharing sharing)
{
    struct listing listing = {.sharing = sharing, .is_complete = !watched.is_cut_short};
    lists[PAGES_SHARED].count = lists[PAGES_WHOLE].count = 0;
    if (watched.count == 0)
        return true;
    spare_handler_memory(&listing);
    for (size_t i = 0; i < watched.count; i++) {
        listing.use = &watched.watches[i].use;
        if (!type_map_walk(listing.use->map, listing.use->count, WALK_BYTES, add_run, &listing))
            listing.is_complete = false;
    }
    find_protections(&listing, PAGES_SHARED);
    find_protections(&listing, PAGES_WHOLE);
    return listing.is_complete;
}

bool ranges_exist(enum page_kind kind)
{
    return lists[kind].count > 0;
}

static bool kind_holds(enum page_kind kind, uintptr_t address)
{
    for (size_t i = 0; i < lists[kind].count; i++) {
        const struct range *range = &lists[kind].ranges[i];
        if (range->protection != PROT_NONE && meets(range, address, address + 1))
            return true;
    }
    return false;
}

enum page_kind ranges_kind_at(uintptr_t address)
{
    if (kind_holds(PAGES_WHOLE, address))
        return PAGES_WHOLE;
    return kind_holds(PAGES_SHARED, address) ? PAGES_SHARED : PAGE_KINDS;
}

/* Not through libc, whose errno or whose hooks' data could lie on a closed page. */
static void protect(const struct range *range, int protection)
{
    long result = SYS_mprotect;
    if (range->protection != PROT_NONE)
        __asm__ volatile("syscall"
                         : "+a"(result)
                         : "D"(range->low), "S"(range->high - range->low), "d"((long)protection)
                         : "rcx", "r11", "memory");
}

void ranges_close(enum page_kind kind)
{
    const struct range *end = lists[kind].ranges + lists[kind].count;
    for (const struct range *range = lists[kind].ranges; range < end; range++) {
        if (!range->hides_data)
            protect(range, range->protection & ~PROT_WRITE);
    }
    /* These come last, as a page may hold a send and a receive. */
    for (const struct range *range = lists[kind].ranges; range < end; range++) {
        if (range->hides_data)
            protect(range, PROT_NONE);
    }
}

void ranges_open(enum page_kind kind)
{
    for (size_t i = 0; i < lists[kind].count; i++)
        protect(&lists[kind].ranges[i], lists[kind].ranges[i].protection);
}

void ranges_drop(uintptr_t address)
{
    for (size_t i = 0; i < lists[PAGES_WHOLE].count; i++) {
        struct range *range = &lists[PAGES_WHOLE].ranges[i];
        if (meets(range, address, address + 1))
            range->protection = PROT_NONE;
    }
}
