/* Replays a stored log a second time, for the checks that need its history (mpi/history/history.h). */
#pragma once

#include "model/replay.h"

/* Gives the next batch of the event lane, or returns false. */
typedef bool batch_source(void *context, struct cursor *batch);

/* `live` has replayed the same log, and must outlast the result. */
struct replay *replay_history(const struct replay *live, batch_source *next, void *context);

/* The same from a file, as far as that is whole, and up to about `most_bytes` of events. Returns NULL if it
 * cannot be opened. */
struct replay *replay_history_of_file(const struct replay *live, const char *path, uint64_t most_bytes,
                                      bool *is_cut_short);
