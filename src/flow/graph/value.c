#include "flow/graph/value.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "flow/graph/lock.h"

struct parlens_flow_buffer {
    _Atomic size_t holders;
    size_t size;
    alignas(max_align_t) char bytes[];
};

enum {
    LEAST_ALIGNED_SIZE = 1024
};

/* Each step of an iteration frees blocks and makes others of the same sizes. malloc() would hand large ones
 * back to the kernel, and every page would fault again. */
enum {
    LEAST_SPARE_SIZE = 64 * 1024,
    MOST_SPARES = 16,
    MOST_SPARE_BYTES = 512 * 1024 * 1024
};

static struct {
    struct lock lock;
    size_t count;
    size_t bytes;
    struct parlens_flow_buffer *buffers[MOST_SPARES]; /* the oldest first */
} spares;

static _Atomic size_t total_bytes;

void *flow_allocate(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        fail_for_good("there is no memory for %zu more bytes", size);
    return memory;
}

void *allocate_aligned(size_t count, size_t size)
{
    void *memory = aligned_alloc(CACHE_LINE, count * size);
    if (!memory)
        parlens_flow_fail("there is no memory for %zu more bytes", count * size);
    return memset(memory, 0, count * size);
}

/* The bytes of a larger one start on a cache line, or each vector load in a kernel would span two. */
static size_t padding_for(size_t size)
{
    return size >= LEAST_ALIGNED_SIZE ? CACHE_LINE - sizeof(struct parlens_flow_buffer) : 0;
}

static struct parlens_flow_buffer *allocate_buffer(size_t size)
{
    size_t padding = padding_for(size);
    if (!padding)
        return flow_allocate(sizeof(struct parlens_flow_buffer) + size);
    void *memory = NULL;
    if (posix_memalign(&memory, CACHE_LINE, CACHE_LINE + size) != 0)
        parlens_flow_fail("there is no memory for %zu more bytes", size);
    return (struct parlens_flow_buffer *)((char *)memory + padding);
}

static void free_buffer(struct parlens_flow_buffer *buffer)
{
    if (buffer)
        free((char *)buffer - padding_for(buffer->size));
}

static struct parlens_flow_buffer *remove_spare(size_t index)
{
    struct parlens_flow_buffer *buffer = spares.buffers[index];
    spares.count--;
    spares.bytes -= buffer->size;
    for (size_t i = index; i < spares.count; i++)
        spares.buffers[i] = spares.buffers[i + 1];
    return buffer;
}

static struct parlens_flow_buffer *take_spare(size_t size)
{
    struct parlens_flow_buffer *buffer = NULL;
    lock_take(&spares.lock);
    for (size_t i = spares.count; !buffer && i-- > 0;) {
        if (spares.buffers[i]->size == size)
            buffer = remove_spare(i);
    }
    /* Sizes have changed, so the spares would only add to the peak. */
    struct parlens_flow_buffer *stale = !buffer && spares.count ? remove_spare(0) : NULL;
    lock_release(&spares.lock);
    free_buffer(stale);
    return buffer;
}

static bool keep_spare(struct parlens_flow_buffer *buffer)
{
    lock_take(&spares.lock);
    bool has_room = spares.count < MOST_SPARES && spares.bytes + buffer->size <= MOST_SPARE_BYTES;
    if (has_room) {
        spares.buffers[spares.count++] = buffer;
        spares.bytes += buffer->size;
    }
    lock_release(&spares.lock);
    return has_room;
}

void values_trim(void)
{
    lock_take(&spares.lock);
    while (spares.count)
        free_buffer(remove_spare(spares.count - 1));
    lock_release(&spares.lock);
}

size_t values_total_bytes(void)
{
    return PEEK(total_bytes);
}

struct parlens_flow_value value_with_room(enum parlens_flow_type type, size_t size)
{
    if (size > PTRDIFF_MAX)
        parlens_flow_fail("a block cannot have %zd bytes", (ptrdiff_t)size);
    struct parlens_flow_buffer *buffer = size >= LEAST_SPARE_SIZE ? take_spare(size) : NULL;
    if (!buffer)
        buffer = allocate_buffer(size);
    atomic_init(&buffer->holders, 1);
    buffer->size = size;
    atomic_fetch_add_explicit(&total_bytes, size, memory_order_relaxed);
    return (struct parlens_flow_value){type, {.buffer = buffer}};
}

struct parlens_flow_value parlens_flow_block(size_t size)
{
    return value_with_room(PARLENS_FLOW_BLOCK, size);
}

struct parlens_flow_value parlens_flow_string(const char *text)
{
    size_t size = strlen(text) + 1;
    struct parlens_flow_value value = value_with_room(PARLENS_FLOW_STRING, size);
    memcpy(value.as.buffer->bytes, text, size);
    return value;
}

struct parlens_flow_value parlens_flow_share(struct parlens_flow_value value)
{
    if (value_has_buffer(value))
        atomic_fetch_add_explicit(&value.as.buffer->holders, 1, memory_order_relaxed);
    return value;
}

void parlens_flow_release(struct parlens_flow_value value)
{
    if (!value_has_buffer(value))
        return;
    struct parlens_flow_buffer *buffer = value.as.buffer;
    if (atomic_fetch_sub_explicit(&buffer->holders, 1, memory_order_acq_rel) > 1)
        return;
    atomic_fetch_sub_explicit(&total_bytes, buffer->size, memory_order_relaxed);
    if (buffer->size < LEAST_SPARE_SIZE || !keep_spare(buffer))
        free_buffer(buffer);
}

void *parlens_flow_bytes(struct parlens_flow_value value)
{
    return value_has_buffer(value) ? value.as.buffer->bytes : NULL;
}

size_t parlens_flow_size(struct parlens_flow_value value)
{
    return value_has_buffer(value) ? value.as.buffer->size : 0;
}
