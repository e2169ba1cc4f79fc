#include "probe/mpi/gate/frames.h"

#include <stdlib.h>

#include "gate/terms.h"
#include "probe/recorder/hash.h"

enum {
    SCRIPT_BUCKET_BITS = 10
};

struct script_line {
    struct gate_source source;
    const char *key; /* the function of the script's stack */
    struct script_line *next_in_bucket;
};

static struct script_line *script_lines[1 << SCRIPT_BUCKET_BITS];
static pthread_mutex_t script_lock = PTHREAD_MUTEX_INITIALIZER;

static struct script_line *add_script_line(struct script_line **bucket, const char *function, int line)
{
    const char *file = strchr(function, '\n');
    struct script_line *added = malloc(sizeof *added);
    if (added) {
        struct gate_source source = {strndup(function, (size_t)(file - function)), file + 1, line};
        *added = (struct script_line){source, function, *bucket};
        *bucket = added;
    }
    return added;
}

static uintptr_t site_of_script_line(const char *function, int line)
{
    uint64_t hash = hash_step(hash_step(0, (uintptr_t)function), (uint64_t)line);
    struct script_line **bucket = &script_lines[hash_index(hash, SCRIPT_BUCKET_BITS)];
    pthread_mutex_lock(&script_lock);
    struct script_line *found = *bucket;
    while (found && (found->key != function || found->source.line != line))
        found = found->next_in_bucket;
    if (!found)
        found = add_script_line(bucket, function, line);
    pthread_mutex_unlock(&script_lock);
    return found ? GATE_SITE_IS_SOURCE | (uintptr_t)&found->source : 0;
}

static bool add_script_frames(struct call_frames *frames, const struct script_stack *script)
{
    size_t depth = script->depth;
    for (size_t i = 0; i < depth && script->frames[i].function; i++)
        frames->sites[frames->count++] =
            site_of_script_line(script->frames[i].function, (int)script->frames[i].line);
    return frames->count > 0;
}

static void add_frame(struct call_frames *frames, uintptr_t return_address)
{
    enum library_kind kind = library_kind_at(return_address);
    bool is_binding = frames->count == 0 && kind == LIBRARY_MPI_BINDING;
    if (!is_binding && kind != LIBRARY_PARLENS && frames->count < MAX_STACK_FRAMES)
        frames->sites[frames->count++] = return_address;
}

static void add_site_frames(struct call_frames *frames, struct site site)
{
    ptrdiff_t count = site.checks_end - site.checks - python_is_present;
    for (ptrdiff_t i = 0; i < count && i < MAX_STACK_FRAMES; i++)
        add_frame(frames, site.checks[i].expected);
}

void frames_of_own_call(struct call_frames *frames, const struct call *call)
{
    const struct site_table *table = &call->recorder->sites;
    frames->count = 0;
    if (add_script_frames(frames, &table->script))
        return;
    const struct site *site = site_find(table, &call->function->info, call->frame);
    if (site) {
        add_site_frames(frames, *site);
        return;
    }
    struct stack stack;
    stack_of_call(&stack, call->frame);
    for (size_t i = 0; i < stack.depth; i++)
        add_frame(frames, stack.addresses[i] + 1);
}

void frames_of_entered_call(struct call_frames *frames, const struct call *call)
{
    const struct site_table *table = &call->recorder->sites;
    const struct shape *shape = table->latest;
    frames->count = 0;
    if (!add_script_frames(frames, &table->script) && shape && shape->site.frame == call->frame)
        add_site_frames(frames, shape->site);
}
