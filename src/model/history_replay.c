#include "model/history_replay.h"

#include "model/mpi/history/history.h"

static bool feed(void *replay, const struct process *process)
{
    return replay_backlogs(replay, process);
}

struct replay *replay_history(const struct replay *live, batch_source *next, void *context)
{
    struct replay *replay = replay_create();
    struct history *history = replay->mpi->history = history_create(replay->mpi, live->mpi, feed, replay);
    struct cursor batch;
    while (next(context, &batch) && replay_batch(replay, batch))
        history_advance(history);
    history_finish(history);
    return replay;
}

struct rereading {
    struct event_reader *reader;
    uint64_t bytes;
    uint64_t most_bytes;
    bool is_cut_short;
};

static bool next_stored_batch(void *context, struct cursor *batch)
{
    struct rereading *rereading = context;
    if (event_reader_next(rereading->reader, LANE_EVENTS, batch) != READ_BLOCK)
        return false;
    rereading->is_cut_short = rereading->bytes > rereading->most_bytes;
    rereading->bytes += (uint64_t)(batch->end - batch->at);
    return !rereading->is_cut_short;
}

struct replay *replay_history_of_file(const struct replay *live, const char *path, uint64_t most_bytes,
                                      bool *is_cut_short)
{
    struct error err;
    struct rereading rereading = {.reader = event_reader_open(path, &err), .most_bytes = most_bytes};
    struct replay *replay = rereading.reader ? replay_history(live, next_stored_batch, &rereading) : NULL;
    event_reader_destroy(rereading.reader);
    *is_cut_short = rereading.is_cut_short;
    return replay;
}
