/* Keeps a run's log within its size, and its history close behind it.
 *
 * The log goes on in a new segment from time to time. The oldest is dropped when room is needed, and only
 * after the history has taken it: the agent drains no ring meanwhile, so ranks that fill theirs wait. */
#pragma once

#include "agent/journal.h"
#include "model/history_replay.h"

struct archive_limits {
    uint64_t max_size; /* of the run directory; 0 for none */
    bool is_thorough;  /* the history leaves nothing out, however long the ranks wait */
    uint64_t grace_ms; /* otherwise they wait for this long in all, and as long again every ten minutes */
};

enum {
    USUAL_GRACE_MS = 60 * 1000
};

struct archive;

/* The journal writes a new file at `log_path`, and its listener feeds `live`. Both must outlast the result.
 */
struct archive *archive_create(struct journal *journal, struct replay *live, const char *log_path,
                               struct archive_limits limits);
void archive_destroy(struct archive *archive);

/* Between two collections. It does a slice of whatever is due, or costs the ranks nothing. */
void archive_tend(struct archive *archive);

/* For when the ranks stand still. It does a slice too, and returns whether the history has taken everything.
 */
bool archive_catch_up(struct archive *archive);

struct history_replay *archive_history(const struct archive *archive);

/* Whether the log has outgrown its first segment. */
bool archive_is_segmented(const struct archive *archive);

/* After the history has finished: stores its last findings, if they could not be found again. */
void archive_seal(struct archive *archive);
