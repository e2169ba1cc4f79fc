/* A live replay's state as bytes, from which another replay can go on without the events before. */
#pragma once

#include "model/replay.h"

enum {
    CHECKPOINT_FORMAT = 1
};

/* A new vector. It leaves out what only a history of the earlier events would need. */
uint8_t *checkpoint_of(const struct replay *live);

/* NULL if the vector is malformed, or newer. */
struct replay *replay_from_checkpoint(const uint8_t *checkpoint);
