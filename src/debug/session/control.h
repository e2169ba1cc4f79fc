/* Setting the job going, and stopping it. `ranks` is NULL for all. */
#pragma once

#include "debug/session/session.h"

/* Other ranks stay as they are. */
void session_resume(struct session *session, const json_t *ranks);

/* Returns whether that stops the whole job. If a stop is under way already, it no longer waits for what still
 * runs. */
bool session_pause(struct session *session, const json_t *ranks);

int session_step(struct session *session, unsigned count, const json_t *ranks, struct error *err);

/* A job that stands at a hang or a failure ends with the report on that. Any other is interrupted, and so is
 * one that hangs after fragments were dropped. */
void session_quit(struct session *session);

void session_note_dropping(struct session *session);
bool session_has_dropped(const struct session *session);

/* Those of the job that may not go on. The caller releases them. */
json_t *session_paused_ranks(const struct session *session);

/* Whether it has been told to stop, and some computation still runs. */
bool session_is_stopping(const struct session *session);

const struct command_set *session_commands(const struct session *session);
