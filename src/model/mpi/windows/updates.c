#include "model/mpi/windows/updates.h"

static struct open_read *find(struct open_reads *open, const void *memory, const struct access *access)
{
    for (size_t i = open->count; i > 0; i--) {
        struct open_read *read = &open->reads[i - 1];
        if (read->memory == memory && read->low == access->low && read->high == access->high)
            return read;
    }
    return NULL;
}

bool open_reads_add(struct open_reads *open, const void *memory, const struct access *get)
{
    const struct open_read *earlier = find(open, memory, get);
    bool repeats = earlier && earlier->site == get->site;
    if (open->count == MAX_OPEN_READS)
        open_reads_close(open);
    get->completion->references++;
    open->reads[open->count++] = (struct open_read){get->site, memory, get->low, get->high, get->completion};
    return !repeats;
}

const struct site *open_reads_match(struct open_reads *open, const void *memory, const struct access *put)
{
    struct open_read *read = find(open, memory, put);
    if (!read || !read->completion->at.tick)
        return NULL;
    const struct site *site = read->site;
    completion_release(read->completion);
    *read = open->reads[--open->count];
    return site;
}

uint64_t open_reads_heard_tick(const struct open_reads *open)
{
    uint64_t tick = open->heard_tick;
    for (const struct open_read *read = open->reads; read < open->reads + open->count; read++) {
        if (read->completion->at.tick > tick)
            tick = read->completion->at.tick;
    }
    return tick;
}

void open_reads_close(struct open_reads *open)
{
    open->heard_tick = open_reads_heard_tick(open);
    for (struct open_read *read = open->reads; read < open->reads + open->count; read++) {
        read->completion->has_other_reads = true;
        completion_release(read->completion);
    }
    open->count = 0;
}
