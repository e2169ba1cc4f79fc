#include "model/replay.h"

#include "base/containers.h"
#include "base/heap.h"
#include "model/common_notes.h"
#include "model/mpi/events.h"

struct replay *replay_create(void)
{
    struct replay *replay = NEW(struct replay);
    replay->run = run_create();
    replay->mpi = mpi_model_create(replay->run);
    replay->tasks = task_model_create(replay->run);
    return replay;
}

void replay_destroy(struct replay *replay)
{
    if (!replay)
        return;
    mpi_model_destroy(replay->mpi);
    task_model_destroy(replay->tasks);
    run_destroy(replay->run);
    free(replay);
}

static enum replay_step replay_notes(struct replay *replay, struct stream *stream, struct cursor *in)
{
    struct note note;
    enum replay_step step = STEP_GO_ON;
    while (step == STEP_GO_ON && in->at < in->end) {
        uint64_t type = 0;
        if (!cursor_varint(in, &type) || type == RECORD_RETURN || type >= RECORD_FIRST_ENTRY ||
            !note_decode(in, (unsigned)type, &note))
            return STEP_MALFORMED;
        step = common_note_apply(replay->run, stream, &note);
    }
    return step;
}

static enum replay_step replay_mpi(struct replay *replay, struct stream *stream, struct cursor *in)
{
    return mpi_replay(replay->mpi, stream, in);
}

static enum replay_step replay_tasks(struct replay *replay, struct stream *stream, struct cursor *in)
{
    /* The history is MPI's alone. */
    if (replay->mpi->history) {
        in->at = in->end;
        return STEP_GO_ON;
    }
    return tasks_replay(replay->tasks, stream, in);
}

static enum replay_step (*const MODELS[])(struct replay *, struct stream *, struct cursor *) = {
    [MODEL_NONE] = replay_notes,
    [MODEL_MPI] = replay_mpi,
    [MODEL_TASKS] = replay_tasks,
};

static void lose_stream(struct replay *replay, struct stream *stream, const char *reason)
{
    run_add_trouble(replay->run, reason);
    if (stream->process)
        stream->process->is_unrecorded = true;
    stream->is_lost = true;
    ARRAY_CLEAR(stream->backlog);
}

/* Returns how many bytes it took. */
static size_t advance(struct replay *replay, struct stream *stream, const uint8_t *bytes, size_t size)
{
    struct cursor in = {bytes, bytes + size};
    while (in.at < in.end && !stream_is_held(replay->run, stream) && !mpi_stream_is_sated(stream)) {
        const uint8_t *start = in.at;
        if (stream->model >= COUNT_OF(MODELS) ||
            MODELS[stream->model](replay, stream, &in) == STEP_MALFORMED) {
            lose_stream(replay, stream, "a record made no sense; the program may have overwritten its ring");
            return size;
        }
        stream->replayed += (uint64_t)(in.at - start);
    }
    return (size_t)(in.at - bytes);
}

bool replay_backlogs(struct replay *replay, const struct process *process)
{
    heap_follow_growth();
    bool has_moved = false;
    for (bool moved = true; moved;) {
        moved = false;
        FOR_EACH (sibling, process->streams) {
            struct stream *stream = *sibling;
            size_t left = arrlenu(stream->backlog) - stream->backlog_taken;
            if (stream->is_lost || left == 0)
                continue;
            size_t taken = advance(replay, stream, stream->backlog + stream->backlog_taken, left);
            stream->backlog_taken += taken;
            moved |= taken > 0;
        }
        has_moved |= moved;
    }
    FOR_EACH (sibling, process->streams) {
        struct stream *stream = *sibling;
        if (stream->backlog_taken >= arrlenu(stream->backlog)) {
            ARRAY_CLEAR(stream->backlog);
            stream->backlog_taken = 0;
        }
    }
    return has_moved;
}

static void put_off(struct stream *stream, const uint8_t *bytes, size_t size)
{
    if (stream->backlog_taken > 0 && 2 * stream->backlog_taken >= arrlenu(stream->backlog)) {
        arrdeln(stream->backlog, 0, stream->backlog_taken);
        stream->backlog_taken = 0;
    }
    memcpy(arraddnptr(stream->backlog, size), bytes, size);
}

static void replay_chunk(struct replay *replay, const struct chunk *chunk)
{
    struct stream *stream = run_stream(replay->run, chunk->stream, chunk->process);
    uint64_t received = stream->replayed + arrlenu(stream->backlog) - stream->backlog_taken;
    /* An agent that takes over from a dead one starts its own stream afresh, and may copy some bytes again.
     */
    uint64_t position = stream->process ? chunk->position : received;
    if (position > received && !stream->is_lost)
        lose_stream(replay, stream, "a part of a process's record is missing");
    if (stream->is_lost || received - position >= chunk->size)
        return;
    stream->seen.quiet_ms = 0;
    const uint8_t *bytes = chunk->bytes + (received - position);
    size_t size = chunk->size - (received - position);

    size_t taken = arrlen(stream->backlog) ? 0 : advance(replay, stream, bytes, size);
    /* Behind a sibling that was lost, the backlog would grow for ever. */
    if (taken < size && stream->process && stream->process->is_unrecorded)
        stream->is_lost = true;
    else if (taken < size)
        put_off(stream, bytes + taken, size - taken);
    if (stream->process)
        replay_backlogs(replay, stream->process);
}

bool replay_batch(struct replay *replay, struct cursor batch)
{
    while (batch.at < batch.end) {
        struct chunk chunk;
        if (!batch_next(&batch, &chunk))
            return false;
        if (chunk.lane == LANE_EVENTS)
            replay_chunk(replay, &chunk);
    }
    mpi_notice_ended_sessions(replay->mpi);
    return true;
}

enum read_result replay_file(struct replay *replay, struct event_reader *reader)
{
    for (;;) {
        struct cursor batch;
        enum read_result result = event_reader_next(reader, LANE_EVENTS, &batch);
        if (result != READ_BLOCK)
            return result;
        if (!replay_batch(replay, batch))
            return READ_DAMAGED;
    }
}
