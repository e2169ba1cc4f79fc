#include "probe/mpi/call.h"

#include <stdlib.h>

#include "probe/mpi/thread.h"

static void define_shape(const struct call *call, const struct shape *shape)
{
    const struct mpi_function *function = call->function;
    uint64_t values[SHAPE_FIRST_PAIR + 2 * MAX_KEYS] = {
        [SHAPE_ID] = shape->id, [SHAPE_SITE] = shape->site_id};
    size_t count = SHAPE_FIRST_PAIR;
    for (unsigned key = 0; key < function->info.key_count; key++) {
        enum mpi_field field = function->key_fields[key];
        values[count++] = field;
        values[count++] = varint_from_signed(field_value(function, field, shape->keys[key]));
    }
    ring_write_note(&call->recorder->ring, NOTE_SHAPE, values, count, NULL);
    memo_forget(&((struct mpi_thread *)call->recorder->model_state)->memos[shape->id]);
}

static __attribute__((noinline)) struct shape *look_up_shape(struct call *call)
{
    struct recorder *recorder = call->recorder;
    bool is_new = false;
    struct shape *shape =
        shape_intern(&recorder->sites, &recorder->ring, &call->function->info, call->frame, &is_new);
    if (is_new)
        define_shape(call, shape);
    return shape;
}

static inline struct shape *shape_of(struct call *call)
{
    struct shape *shape = shape_predict(&call->recorder->sites, &call->function->info, call->frame);
    return shape ? shape : look_up_shape(call);
}

struct mark call_mark_afresh(struct call *call)
{
    return (struct mark){call->recorder->ring.stream, look_up_shape(call)->site.definition};
}

static inline void write_entry(struct call *call, const struct shape *shape, uint64_t tick)
{
    call_take_turn(call);
    recorder_write_entry(call->recorder, shape, tick);
    call->has_entry = true;
    /* Only the probe can tell: calls that are recorded by name have no order among threads. */
    if (!mpi_world_is_open())
        ring_write_note(&call->recorder->ring, NOTE_OUTSIDE, VALUES(world_phase), NULL);
}

void call_enter(struct call *call)
{
    call->recorder->progress++;
    write_entry(call, shape_of(call), clock_ticks());
}

void call_enter_idle(struct call *call, bool is_news)
{
    struct shape *shape = shape_of(call);
    if (is_news || shape->idle_in != call->recorder->progress) {
        shape->idle_in = call->recorder->progress;
        write_entry(call, shape, clock_ticks());
    } else if (call_is(call, TRAIT_POLL)) {
        call->start_tick = clock_ticks();
    }
}

bool call_confirm(struct call *call)
{
    call->recorder->progress++;
    if (call->has_entry)
        return false;
    write_entry(call, shape_of(call), call->start_tick ? call->start_tick : clock_ticks());
    return true;
}

static enum mpi_failure classify_failure(int code)
{
    int error_class = MPI_ERR_UNKNOWN;
    REAL(Error_class)(code, &error_class);
    switch (error_class) {
    case MPI_ERR_TRUNCATE:
        return FAILURE_TRUNCATED;
    case MPI_ERR_ARG:
    case MPI_ERR_BUFFER:
    case MPI_ERR_COMM:
    case MPI_ERR_COUNT:
    case MPI_ERR_GROUP:
    case MPI_ERR_OP:
    case MPI_ERR_RANK:
    case MPI_ERR_ROOT:
    case MPI_ERR_TAG:
    case MPI_ERR_TYPE:
        return FAILURE_REJECTED;
    default:
        return FAILURE_UNCLEAR;
    }
}

static __attribute__((noinline)) void note_failure(struct call *call)
{
    /* Some queries return a handle or a time, and no error code. */
    if (!call_is_ordered(call) && call->function->roles[0] == ROLE_OTHER &&
        call->function->roles[1] == ROLE_END)
        return;
    enum mpi_failure failure = classify_failure((int)call->result.word);
    call_confirm(call);
    call_note(call, NOTE_FAILED, VALUES(failure));
    call_release_tables(call);
}

void call_invoke(struct call *call)
{
    struct mpi_thread *thread = call->recorder->model_state;
    unsigned depth = thread->depth;
    call_release_tables(call);
    thread_set_busy(thread, false);
    if (call->function->has_few_arguments)
        call->result = call_forward_few(call->target, call->frame);
    else
        call->result = call_forward(call->target, call->frame);
    thread_set_busy(thread, true);
    if (thread->depth > depth)
        thread_close_abandoned_calls(call->recorder, depth);
    if (!call_succeeded(call) && (call->has_entry || call_is_ordered(call)))
        note_failure(call);
}

void call_leave(struct call *call)
{
    struct recorder *recorder = call->recorder;
    if (call->has_entry) {
        call_take_turn(call);
        recorder_write_return(recorder);
    } else {
        count_one(&recorder->ring.header->repeats);
        if (call->start_tick)
            count_many(&recorder->ring.header->repeat_ticks, clock_ticks() - call->start_tick);
    }
    call_release_tables(call);
}

void *call_scratch(struct call *call, size_t size)
{
    struct scratch *scratch = &call->scratch;
    if (size > scratch->size) {
        free(scratch->memory);
        scratch->memory = malloc(2 * size);
        scratch->size = scratch->memory ? 2 * size : 0;
    }
    return scratch->memory;
}

void array_begin(struct array_writer *array, struct call *call, enum mpi_array kind)
{
    array->call = call;
    array->values[0] = kind;
    array->count = 1;
}

void array_put(struct array_writer *array, uint64_t value)
{
    array->values[array->count++] = value;
    if (array->count == NOTE_MAX_VALUES)
        array_end(array);
}

void array_end(struct array_writer *array)
{
    if (array->count > 1)
        call_note(array->call, NOTE_ARRAY, array->values, array->count);
    array->count = 1;
}
