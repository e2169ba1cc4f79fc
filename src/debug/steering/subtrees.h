/* Rules about computations and all that descends from them. A subtree is known by a bit in the marks, which a
 * mark rule sets at its root and children inherit. */
#pragma once

#include "debug/session/session.h"

/* Expands a pattern, which must name computations of this program or MPI messages, and returns it in its
 * plain form. The caller frees it. */
char *computations_named(struct session *session, const char *words, struct error *err);

/* Whether some of the computations that it names can have descendants. */
bool may_unfold(struct session *session, const char *pattern);

/* A RULE of guest/protocol.h with one event or two. `pattern`, `second_event` and `ranks` may be NULL. */
json_t *computation_rule(const char *action, const char *pattern, const char *event, const char *second_event,
                         const json_t *ranks);

/* Adds a rule to the point that "sets" or "clears" the mark in those subtrees. */
void add_mark_rule(struct point *point, const char *change, uint32_t mark, const char *root);

/* As session_add_point(), but its rules see only the subtrees of `root`. The mark rule comes after them.
 * Returns NULL, having freed what the point holds, if no mark is left. */
struct point *add_subtree_point(struct session *session, struct point point, const char *root,
                                struct error *err);

/* "hold 2: write[*]", and the number for tools. */
void reply_with_point(struct invocation *invocation, const struct point *point);
