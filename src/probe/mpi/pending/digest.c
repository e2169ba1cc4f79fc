#include "probe/mpi/pending/digest.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "probe/mpi/pending/paging.h"
#include "probe/recorder/hash.h"

enum {
    POPULATE_READ = 22, /* MADV_POPULATE_READ, which older headers lack */
    PAGES_AT_ONCE = 64,
    LOOK_AHEAD = 256 * PAGE_BYTES,
    SAMPLE_RUNS = 3,
    SAMPLE_BYTES = 1024,

    TICKS_PER_QUESTION = 30,
    TICKS_PER_PAGE = 3,
    BYTES_PER_TICK = 128,
};

struct reader {
    const struct buffer_use *use;
    struct digest digest;
    uintptr_t readable_low;
    uintptr_t readable_high;
    bool looks_ahead;
    bool is_sample;
    unsigned runs;
};

static bool can_be_copied(uintptr_t low, uintptr_t high)
{
    char bytes[PAGES_AT_ONCE];
    struct iovec pages[PAGES_AT_ONCE];
    while (low < high) {
        size_t count = 0;
        for (; count < PAGES_AT_ONCE && low < high; low += PAGE_BYTES)
            pages[count++] = (struct iovec){(void *)low, 1};
        struct iovec copy = {bytes, count};
        if (syscall(SYS_process_vm_readv, getpid(), &copy, 1L, pages, count, 0L) != (long)count)
            return false;
    }
    return true;
}

/* Both ways refuse device memory. MPI libraries hook madvise(), so the kernel is called directly. */
bool pages_are_readable(uintptr_t low, uintptr_t high)
{
    static bool is_asked;
    static bool can_populate;
    int saved_errno = errno;
    if (!is_asked)
        can_populate = syscall(SYS_madvise, page_start((uintptr_t)&is_asked), 1L, POPULATE_READ) == 0;
    is_asked = true;
    bool is_readable =
        can_populate ? syscall(SYS_madvise, low, high - low, POPULATE_READ) == 0 : can_be_copied(low, high);
    errno = saved_errno;
    return is_readable;
}

static bool ask(struct reader *reader, uintptr_t low, uintptr_t high)
{
    low = page_start(low);
    high = page_end(high);
    if (high <= low || !pages_are_readable(low, high))
        return false;
    reader->digest.ticks += TICKS_PER_QUESTION + (high - low) / PAGE_BYTES * TICKS_PER_PAGE;
    reader->readable_low = low;
    reader->readable_high = high;
    return true;
}

static bool make_sure_of(struct reader *reader, uintptr_t low, uintptr_t high)
{
    if (reader->readable_low <= low && low < high && high <= reader->readable_high)
        return true;
    /* The gaps between a type's runs are nearly always memory too, so one question serves many runs. */
    uintptr_t first = low - reader->use->low > LOOK_AHEAD ? low - LOOK_AHEAD : reader->use->low;
    uintptr_t last = reader->use->high - high > LOOK_AHEAD ? high + LOOK_AHEAD : reader->use->high;
    reader->looks_ahead = reader->looks_ahead && ask(reader, first, last);
    return reader->looks_ahead || ask(reader, low, high);
}

static bool add_bytes(struct reader *reader, uintptr_t start, size_t length)
{
    if (!make_sure_of(reader, start, start + length)) {
        reader->digest.is_readable = false;
        return false;
    }
    reader->digest.hash = hash_step(reader->digest.hash, XXH3_64bits((const void *)start, length));
    reader->digest.ticks += 1 + length / BYTES_PER_TICK;
    return true;
}

static bool add_run(const struct type_run *run, void *context)
{
    struct reader *reader = context;
    uintptr_t start = reader->use->address + (uintptr_t)run->offset;
    size_t length = (size_t)run->length;
    if (!reader->is_sample)
        return add_bytes(reader, start, length);
    if (reader->runs++ == SAMPLE_RUNS)
        return false;
    if (length <= (size_t)2 * SAMPLE_BYTES)
        return add_bytes(reader, start, length);
    return add_bytes(reader, start, SAMPLE_BYTES) &&
           add_bytes(reader, start + length - SAMPLE_BYTES, SAMPLE_BYTES);
}

struct digest digest_of(const struct buffer_use *use, enum digest_extent extent)
{
    struct reader reader = {.use = use,
                            .digest.is_readable = true,
                            .looks_ahead = extent == DIGEST_WHOLE,
                            .is_sample = extent == DIGEST_SAMPLE};
    type_map_walk(use->map, use->count, WALK_BYTES, add_run, &reader);
    return reader.digest;
}
