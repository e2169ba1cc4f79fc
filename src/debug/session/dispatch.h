/* From a line that a user has typed to the command that it names, and to the response. */
#pragma once

#include "debug/session/command.h"

enum {
    MOST_COMMAND_BYTES = 64 * 1024,
    MOST_POINTS = 500
};

/* Returns the "code", "text", "data" and "runs_on" of a response. */
json_t *dispatch(struct session *session, const char *line);

/* As in the protocol. */
const char *state_word(enum job_state state);
const char *model_word(enum job_model model);

/* A line such as "A dataflow program on 4 ranks is paused." The caller frees it. */
char *job_summary(struct session *session);
