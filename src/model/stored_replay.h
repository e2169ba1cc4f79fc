/* Replays what is stored of a run, from its start or from its oldest checkpoint. */
#pragma once

#include "model/history_replay.h"

struct stored_replay {
    struct replay *live;
    struct history_replay *history; /* it has yet to take its first batch */
    bool is_foreign;                /* events.log is another program's, or damaged in its first bytes */
};

/* Fails for a log that is unreadable or newer. Damage is described, and passed over up to the next
 * checkpoint.
 */
int replay_stored_log(struct stored_replay *stored, const char *log_path, struct error *damage,
                      struct error *err);

/* Also after a failure. */
void stored_replay_free(struct stored_replay *stored);
