/* Replays the notes that every programming model shares, and the agent's. */
#pragma once

#include "base/containers.h"
#include "model/run.h"

enum replay_step {
    STEP_GO_ON,
    STEP_PAUSE, /* the rest of the stream waits for a sibling, or is another model's */
    STEP_MALFORMED,
};

enum replay_step common_note_apply(struct run *run, struct stream *stream, const struct note *note);

/* The run's site that equals the draft, whose texts are interned. It takes the draft's frames. */
const struct site *intern_site(struct run *run, struct site *draft);

/* NULL if the stream has defined no such site. */
static inline const struct site *stream_site(const struct stream *stream, uint64_t id)
{
    return id < arrlenu(stream->sites) ? stream->sites[id] : NULL;
}

/* Whether the stream's next record must wait for a sibling. */
bool stream_is_held(const struct run *run, const struct stream *stream);
