/* What a breakpoint, a watch, a monitor or one side of an assertion is about:
 *
 *   NAME [MOMENT...] [if CONDITION]
 *   [NAME] [MOMENT...] [peer N] [tag N] [comm NAME] [if CONDITION]      for MPI
 */
#pragma once

#include "debug/language/pattern.h"
#include "debug/session/session.h"

/* Which are meant if the user names none. */
enum usual_moments {
    MOMENTS_BEGINNING, /* a computation is ready, a datum is computed */
    MOMENTS_END,       /* a computation has finished, a datum is computed */
    MOMENTS_ALL
};

struct trigger {
    struct pattern *pattern;    /* NULL for any MPI call */
    json_t *computation_events; /* arrays, as in a RULE; one of them may be empty */
    json_t *datum_events;
    char *condition; /* expanded; or NULL */
    bool names_moments;
    bool is_mpi;
};

/* `words` are expanded. The caller passes the trigger to trigger_free(), also after a failure. */
int trigger_read(struct trigger *trigger, struct session *session, const char *words,
                 enum usual_moments usual, struct error *err);
/* The same for a command's words, which it expands. */
int trigger_read_command(struct trigger *trigger, const struct invocation *invocation,
                         enum usual_moments usual, struct error *err);
void trigger_free(struct trigger *trigger);

void trigger_add_condition(struct trigger *trigger, const char *condition);

/* An array of one or two RULEs. `ranks` may be NULL. */
json_t *trigger_rules(const struct trigger *trigger, const char *action, const json_t *ranks);

/* As in "ready" or "sent or received". The caller frees it. */
char *trigger_moment_words(const struct trigger *trigger);

/* Sets a point, whose words are the command's, and says so in the reply. It takes `point`. */
struct point *trigger_set_point(const struct trigger *trigger, struct invocation *invocation,
                                struct point point);
