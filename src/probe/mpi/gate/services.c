#include "probe/mpi/gate/services.h"

#include <stdlib.h>

#include "probe/mpi/checks/own_memory.h"
#include "probe/mpi/gate/messages.h"
#include "probe/mpi/thread.h"
#include "probe/recorder/hash.h"

enum {
    CHANNEL_BITS = 10,
    MOST_REMEMBERED_BYTES = 64 * 1024
};

static struct remembered_message {
    struct gate_datum datum;
    int32_t channel[CHANNEL_INDICES];
    void *bytes;
} latest[1 << CHANNEL_BITS];
static pthread_mutex_t latest_lock = PTHREAD_MUTEX_INITIALIZER;

void services_remember_message(const struct gate_datum *message)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < CHANNEL_INDICES; i++)
        hash = hash_step(hash, (uint64_t)message->name.indices[i]);
    const struct gate_value *value = &message->value;
    void *bytes = value->bytes && value->size <= MOST_REMEMBERED_BYTES ? malloc(value->size + 1) : NULL;
    if (bytes)
        memcpy(bytes, value->bytes, value->size);

    struct remembered_message *place = &latest[hash_index(hash, CHANNEL_BITS)];
    pthread_mutex_lock(&latest_lock);
    free(place->bytes);
    *place = (struct remembered_message){.datum = *message, .bytes = bytes};
    memcpy(place->channel, message->name.indices, sizeof place->channel);
    place->datum.name.indices = place->channel;
    place->datum.value.bytes = bytes;
    pthread_mutex_unlock(&latest_lock);
}

static void visit_data(struct gate *gate, const bool *kinds, gate_datum_visitor *visit, void *context)
{
    (void)gate;
    pthread_mutex_lock(&latest_lock);
    for (size_t i = 0; kinds[DATA_MESSAGE] && i < 1 << CHANNEL_BITS; i++) {
        if (latest[i].datum.name.word)
            visit(context, &latest[i].datum);
    }
    pthread_mutex_unlock(&latest_lock);
}

static void visit_parts(struct gate *gate, const struct gate_computation *computation, unsigned parts,
                        gate_part_visitor *visit, void *context)
{
    (void)gate;
    view_visit_parts((const struct call_view *)computation, parts, visit, context);
}

/* 0 unless the thread is inside the library, in a call that is on record. */
static uint64_t standing_of(const struct mpi_thread *thread, unsigned depth)
{
    atomic_thread_fence(memory_order_seq_cst);
    const struct call *call = &thread->open[depth - 1].call;
    return !thread->busy && thread->depth == depth && call->has_entry ? call->recorder->entries : 0;
}

/* The hot path takes no lock for this. So all is copied first, and counts only if the thread has not moved.
 */
static bool view_running_call(const struct mpi_thread *thread, struct call_view *view)
{
    unsigned depth = thread->depth;
    uint64_t standing = depth > 0 ? standing_of(thread, depth) : 0;
    if (!standing)
        return false;
    struct call call = thread->open[depth - 1].call;
    struct call_frames frames;
    frames_of_entered_call(&frames, &call);
    struct call_frame arguments = {0};
    own_memory_read((uintptr_t)call.frame, arguments.words, FRAME_WORDS);
    if (standing_of(thread, depth) != standing)
        return false;
    call.frame = &arguments;
    view_open_from_afar(view, &call, &frames);
    return true;
}

static void visit_computations(struct gate *gate, const bool *kinds, bool wants_done,
                               gate_computation_visitor *visit, void *context)
{
    (void)gate, (void)wants_done;
    for (const struct mpi_thread *thread = newest_thread; thread; thread = thread->older) {
        struct call_view view;
        if (!view_running_call(thread, &view))
            continue;
        if (kinds[view.computation.kind])
            visit(context, &view.computation);
        view_close(&view);
    }
}

/* Whether it has polled in vain since the last question, and has made no other call since its last poll. */
static bool keeps_polling(struct mpi_thread *thread)
{
    const struct ring_header *header = thread->open[0].call.recorder->ring.header;
    uint64_t failed_polls = header->failed_polls;
    bool has_polled = failed_polls != thread->polls_seen_by_debugger;
    thread->polls_seen_by_debugger = failed_polls;
    return has_polled && header->repeats > 0;
}

/* A loop of polls is one long call. */
static struct gate_activity activity(struct gate *gate)
{
    (void)gate;
    struct gate_activity activity = {0};
    for (struct mpi_thread *thread = newest_thread; thread; thread = thread->older)
        activity.running += keeps_polling(thread) || (thread->depth > 0 && !thread->busy);
    return activity;
}

const struct gate_services MPI_GATE_SERVICES = {.visit_parts = visit_parts,
                                                .visit_computations = visit_computations,
                                                .visit_data = visit_data,
                                                .activity = activity};
