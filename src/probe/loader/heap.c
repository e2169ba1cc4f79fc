#include "probe/loader/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define EXPORTED __attribute__((visibility("default")))
#define CALLER ((uintptr_t)__builtin_return_address(0))

enum {
    EARLY_BYTES = 4096
};

struct code_range {
    uintptr_t start;
    size_t size;
};

static struct {
    typeof(malloc) *malloc;
    typeof(calloc) *calloc;
    typeof(realloc) *realloc;
    typeof(aligned_alloc) *aligned_alloc;
    typeof(posix_memalign) *posix_memalign;
    typeof(malloc_usable_size) *usable_size;
    typeof(free) *free; /* found last */
} next;

static struct heap_table table;
static _Atomic bool is_following;
static struct code_range executable, operator_new;

/* Serves dlsym() while it looks for the allocator. */
static alignas(max_align_t) char early_memory[EARLY_BYTES];

/* The first allocation precedes the second thread. Returns false to a call from within the search. */
static __attribute__((cold, noinline)) bool find_allocator(void)
{
    static volatile bool is_searching;
    if (is_searching)
        return false;
    is_searching = true;
    next.malloc = dlsym(RTLD_NEXT, "malloc");
    next.calloc = dlsym(RTLD_NEXT, "calloc");
    next.realloc = dlsym(RTLD_NEXT, "realloc");
    next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
    next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    next.usable_size = dlsym(RTLD_NEXT, "malloc_usable_size");
    next.free = dlsym(RTLD_NEXT, "free");
    return true;
}

static inline bool has_allocator(void)
{
    return __builtin_expect(next.free != NULL, 1) || find_allocator();
}

static void *allocate_early(size_t count, size_t size)
{
    static size_t used;
    if (size && count > (EARLY_BYTES - used) / size)
        return NULL;
    void *block = early_memory + used;
    used += (count * size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    return block;
}

static inline bool is_early(const void *block)
{
    return (uintptr_t)block - (uintptr_t)early_memory < EARLY_BYTES;
}

static inline bool follows(void)
{
    return atomic_load_explicit(&is_following, memory_order_relaxed);
}

/* The libraries' many small blocks must not push the program's out. */
static inline bool is_favoured(uintptr_t caller)
{
    return caller - executable.start < executable.size || caller - operator_new.start < operator_new.size;
}

static inline struct heap_entry *choose_entry(struct heap_entry *bucket, uintptr_t start, uintptr_t caller)
{
    for (size_t way = 0; way < HEAP_WAYS; way++) {
        uintptr_t held = heap_read(&bucket[way].start);
        if (!held || held == start)
            return &bucket[way];
    }
    for (size_t way = HEAP_WAYS; way-- > 0;) {
        if (!is_favoured(heap_read(&bucket[way].caller)))
            return &bucket[way];
    }
    return is_favoured(caller) ? &bucket[HEAP_WAYS - 1] : NULL;
}

static inline void *remember(void *block, size_t size, uintptr_t caller)
{
    if (!block || size >= heap_level_limit(HEAP_LEVELS - 1))
        return block;
    unsigned level = heap_level_of(size);
    uintptr_t start = (uintptr_t)block;
    struct heap_entry *entry = choose_entry(heap_bucket(&table, level, start), start, caller);
    if (entry) {
        heap_write(&entry->end, start + size);
        heap_write(&entry->caller, caller);
        heap_write(&entry->start, start);
    }
    return block;
}

/* Comes before the block is given back, when no other thread can have its address. */
static inline void forget(uintptr_t start)
{
#pragma GCC unroll 8
    for (unsigned level = 0; level < HEAP_LEVELS; level++) {
        struct heap_entry *bucket = heap_bucket(&table, level, start);
        for (size_t way = 0; way < HEAP_WAYS; way++) {
            if (heap_read(&bucket[way].start) == start) {
                heap_write(&bucket[way].start, 0);
                return;
            }
        }
    }
}

static inline void tell_watchers(uintptr_t start, uintptr_t caller)
{
    size_t count = atomic_load_explicit(&table.watch_count, memory_order_relaxed);
    for (struct heap_watch *watch = table.watches; watch < table.watches + count; watch++) {
        if (heap_read(&watch->start) == start && !heap_read(&watch->freed_by))
            heap_write(&watch->freed_by, caller);
    }
}

/* A bit for each pending operation's watch on the block. Comes before the block is given back. */
static inline uint64_t buffer_watches_on(uintptr_t start)
{
    uint64_t found = 0;
    uint64_t left = atomic_load_explicit(&table.buffer_watches_in_use, memory_order_acquire);
    for (; left; left &= left - 1) {
        int index = __builtin_ctzl(left);
        if (heap_read(&table.buffer_watches[index].start) == start)
            found |= UINT64_C(1) << index;
    }
    return found;
}

static inline void tell_buffer_watches(uint64_t watches, uintptr_t start, uintptr_t caller)
{
    for (; watches; watches &= watches - 1) {
        struct heap_watch *watch = &table.buffer_watches[__builtin_ctzl(watches)];
        if (heap_read(&watch->start) == start && !heap_read(&watch->freed_by))
            heap_write(&watch->freed_by, caller);
    }
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones
EXPORTED void *malloc(size_t size)
{
    if (follows())
        return remember(next.malloc(size), size, CALLER);
    return has_allocator() ? next.malloc(size) : allocate_early(1, size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    if (follows())
        return remember(next.calloc(count, size), count * size, CALLER);
    return has_allocator() ? next.calloc(count, size) : allocate_early(count, size);
}

static __attribute__((cold, noinline)) void *reallocate_early(const char *block, size_t size)
{
    void *moved = malloc(size);
    size_t available = block ? (size_t)(early_memory + EARLY_BYTES - block) : 0;
    if (moved && block)
        memmove(moved, block, size < available ? size : available);
    return moved;
}

EXPORTED void *realloc(void *block, size_t size)
{
    if (is_early(block) || !has_allocator())
        return reallocate_early(block, size);
    if (!follows())
        return next.realloc(block, size);
    uintptr_t start = (uintptr_t)block;
    if (start)
        forget(start);
    uint64_t watches = buffer_watches_on(start);
    void *result = next.realloc(block, size);
    if ((uintptr_t)result != start && (result || size == 0))
        tell_buffer_watches(watches, start, CALLER);
    return remember(result, size, CALLER);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    if (follows())
        return remember(next.aligned_alloc(alignment, size), size, CALLER);
    return has_allocator() ? next.aligned_alloc(alignment, size) : NULL;
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    int error = has_allocator() ? next.posix_memalign(block, alignment, size) : ENOMEM;
    if (!error && follows())
        remember(*block, size, CALLER);
    return error;
}

/* A program that asks may use all that it is told of. */
EXPORTED size_t malloc_usable_size(void *block)
{
    if (is_early(block) || !has_allocator())
        return 0;
    if (block && follows())
        forget((uintptr_t)block);
    return next.usable_size(block);
}

EXPORTED void free(void *block)
{
    if (!block || is_early(block) || !has_allocator())
        return;
    if (follows()) {
        forget((uintptr_t)block);
        tell_watchers((uintptr_t)block, CALLER);
        tell_buffer_watches(buffer_watches_on((uintptr_t)block), (uintptr_t)block, CALLER);
    }
    next.free(block);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* Widens a range of one address to the segment that holds it. */
static int widen_to_segment(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct code_range *range = context;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && range->start - start < segment->p_memsz) {
            *range = (struct code_range){start, segment->p_memsz};
            return 1;
        }
    }
    return 0;
}

struct heap_table *heap_follow(void)
{
    void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    bool is_glibc = libc && has_allocator() && (void *)next.malloc == dlsym(libc, "__libc_malloc") &&
                    (void *)next.free == dlsym(libc, "__libc_free");
    if (libc)
        dlclose(libc);
    if (!is_glibc)
        return NULL;
    executable.start = getauxval(AT_ENTRY);
    operator_new.start = (uintptr_t)dlsym(RTLD_DEFAULT, "_Znwm");
    dl_iterate_phdr(widen_to_segment, &executable);
    dl_iterate_phdr(widen_to_segment, &operator_new);
    is_following = true;
    return &table;
}
