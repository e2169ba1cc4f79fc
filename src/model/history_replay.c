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

static bool next_stored_batch(void *reader, struct cursor *batch)
{
    return event_reader_next(reader, LANE_EVENTS, batch) == READ_BLOCK;
}

struct replay *replay_history_of_file(const struct replay *live, const char *path)
{
    struct error err;
    struct event_reader *reader = event_reader_open(path, &err);
    struct replay *replay = reader ? replay_history(live, next_stored_batch, reader) : NULL;
    event_reader_destroy(reader);
    return replay;
}
