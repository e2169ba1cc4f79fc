/* The computations at which the ranks stand, and the names that have a meaning there. */
#pragma once

#include "debug/language/pattern.h"
#include "debug/session/session.h"

/* The folded answer to the operation "position", or NULL. */
json_t *position_ask(struct session *session, const json_t *ranks, struct error *err);

/* Of a COMPUTATION in detail: the VALUE of a variable, or of an input or an output by its parameter. It is
 * JSON's null if there is no value yet, and NULL if there is no such name. Borrowed. */
json_t *local_value(const json_t *computation, const char *word);

/* As session_expand(). Inside brackets it also replaces each local that is the same int wherever the ranks
 * stand, so that `x[i-1]` is a name. The caller frees it. */
char *position_expand(const struct invocation *invocation, const char *text, struct error *err);

/* The one pattern that is all of the text, after that. */
struct pattern *position_parse_pattern(const struct invocation *invocation, const char *text,
                                       struct error *err);
