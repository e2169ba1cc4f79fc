/* Replays a stored log a second time, for the checks that need its history (mpi/history/history.h).
 *
 * It trails a live replay of the same log, which may still be growing. At the start of each segment it saves
 * its findings. If the live replay then learns something that it should have known, it starts again there. */
#pragma once

#include "model/checkpoint/summary.h"
#include "model/replay.h"

struct history_replay;

/* Starts where the summary says, and takes over its findings. `live` must outlast the result. */
struct history_replay *history_replay_open(struct replay *live, const char *log_path, struct summary start);
void history_replay_close(struct history_replay *history);

/* Takes one more batch, and returns its size: 0 if no more is stored, or can be read. */
uint64_t history_replay_step(struct history_replay *history);

/* The bytes of events that it has taken from its segment. */
uint64_t history_replay_progress(const struct history_replay *history);

/* Leaves out the rest of its segment. `calls` is how many the run had made at its end. */
void history_replay_skip(struct history_replay *history, uint64_t calls);

/* All that is stored has been taken, and the live replay's job with this index stands still. Returns whether
 * that is in a collective whose members disagree in a way that can make it wait for ever. */
bool history_replay_shows_doom(struct history_replay *history, ptrdiff_t job_index);

struct finished_history {
    const struct replay *past; /* borrowed; NULL if the log could not be read */
    bool is_cut_short;
};

/* The run is over. Takes up to about `most_bytes` more of its events, and none afterwards. */
struct finished_history history_replay_finish(struct history_replay *history, uint64_t most_bytes);

/* As of the start of its segment, or of the end of the run if it has finished there. The caller keeps
 * `dropped_calls` up to date. */
struct summary *history_replay_summary(struct history_replay *history);

/* Gives the next batch of the event lane, or returns false. */
typedef bool batch_source(void *context, struct cursor *batch);

/* The whole history of a log that is not stored. `live` has replayed it, and must outlast the result. */
struct replay *replay_history(const struct replay *live, batch_source *next, void *context);
