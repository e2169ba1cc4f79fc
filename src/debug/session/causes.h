/* The causes of a "stopped" event, as in docs/debug-protocol.md. The caller releases each. */
#pragma once

#include "debug/session/session.h"

/* With the "ranks", "point", "what", "computation" and "datum" of a guest's event. It frees the text. */
json_t *cause_of_event(const char *reason, const struct point *point, const json_t *event, char *text);

json_t *cause_of_hit(const struct point *point, const json_t *event);
json_t *cause_of_failure(const struct session *session, const json_t *event);
json_t *cause_of_pause(void);
json_t *cause_of_hang(struct session *session);
/* Only what is held, or the paused ranks, could go on. */
json_t *cause_of_holding(struct session *session);

/* Adds one to an array, unless it is there. It takes the cause. */
void causes_add(json_t *causes, json_t *cause);
/* The lines for all of them. The caller frees them. */
char *causes_words(const json_t *causes);

/* Whether some rank keeps a computation that has failed. */
bool cause_failure_stands(struct session *session);

/* Appends a line for what each rank is running or has stopped at. */
void append_positions(char **text, struct session *session, const json_t *ranks);
