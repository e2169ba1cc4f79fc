/* What the files of this folder share. Commands know only session.h and control.h. */
#pragma once

#include "debug/link/door.h"
#include "debug/session/root.h"
#include "debug/session/session.h"

struct client {
    client_id id;
    bool is_greeted;
};

struct point_entry {
    struct point point; /* first, so that a point leads to its entry */
    uint32_t marks;
};

struct memory_entry {
    const void *key;
    json_t *value;
};

/* The way from a request to pause, or from a step, to the "stopped" event. */
struct halt {
    bool is_under_way;
    bool is_hurried; /* the user will not wait for what still runs */
    bool has_told_of_waiting;
    uint64_t start_ms;
    uint64_t changed_ms; /* when `activity` last did */
    json_t *activity;
};

struct stepping {
    bool is_under_way;
    unsigned left;
    json_t *ranks; /* or NULL */
    char *taken;   /* a line for each step so far */
    json_t *last;  /* the "ranks" and the "item" of the last */
};

/* For how long nothing has happened in a job of which some part is kept back. */
struct lull {
    uint64_t since_ms;
    json_t *activity;
};

struct session {
    struct root_companion companion;
    struct session_plan plan;
    const struct root_facilities *facilities;
    struct door *door;
    struct debug_job *job;

    enum job_state state;
    uint64_t summoned_ms; /* 0 while nobody has wanted the debugger */
    uint64_t joined_ms;   /* when the last guest came, or the job's size was first known */
    bool is_ready;        /* for commands */
    bool has_assertions;  /* those of the plan are in force */
    bool is_refused;      /* one of them makes no sense for this program */
    struct error refusal;
    bool is_quitting;      /* a client has asked for the end */
    uint64_t interrupt_ms; /* when the job is then ended, if it has not ended by itself */
    uint64_t next_tick_ms;

    struct client *clients; /* a vector */
    json_int_t last_event_id;
    uint64_t unsent_events;

    json_t *program;
    json_t *variables;
    struct memory_entry **memories; /* a vector */

    struct point **points;  /* a vector */
    struct point **removed; /* a vector: they are freed once no callback can be using them */
    unsigned last_number;
    unsigned marks_given;
    json_int_t last_rule_id;

    json_int_t round;
    json_t *paused;       /* ranks */
    json_t *leaving;      /* ranks that wait for their dismissal */
    json_t *causes;       /* of the next stop */
    int focus;            /* the rank of the last stop's first cause, or -1 */
    bool has_idle_rank;   /* some guest has stopped by itself since the last round */
    bool is_stuck;        /* one has said so since the last round */
    bool keeps_something; /* by a hold rule or a failure, at the last look */
    bool has_failure;     /* a failed computation may be kept */
    bool stands_at_hang;
    bool has_dropped; /* fragments, so a hang may be the user's own doing */
    struct halt halt;
    struct stepping stepping;
    struct lull lull;
};

/* clients.c */
void clients_serve(struct session *session);
void clients_greet(struct session *session);

/* events.c */
void events_take(struct session *session);
void events_tick(struct session *session);
void events_dismiss_leavers(struct session *session);

/* points.c */
struct point *points_find_rule(const struct session *session, json_int_t rule_id, size_t *place);
void points_free_removed(struct session *session);

/* control.c */
void control_summon(struct session *session);
void control_give_orders(struct session *session);
/* Begins a new round, in which these ranks stay paused. It takes them. */
void control_go_on(struct session *session, json_t *paused);
/* Drops all that the clients have set up, and lets the job run. */
void control_let_go(struct session *session);
json_t *all_ranks(void);

/* halt.c */
void halt_begin(struct session *session);
void halt_follow(struct session *session);

/* stepping.c. The first returns whether a further step has begun. */
bool stepping_go_on(struct session *session);
void stepping_end(struct session *session);

/* lull.c */
void lull_follow(struct session *session);
