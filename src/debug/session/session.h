/* The debugger at the root: the job's state, the standing rules, and what commands share. It outlives its
 * clients. When the last has gone, their rules are dropped and the job goes on. */
#pragma once

#include "debug/hub/job.h"
#include "debug/session/command.h"

struct debug_job *session_job(const struct session *session);
const struct root_facilities *session_facilities(const struct session *session);
enum job_state session_state(const struct session *session);
enum job_model session_model(const struct session *session);

/* The guests' item for the operation "program". While no rank has a guest it has the model alone. */
const json_t *session_program(struct session *session);

/* Which of the two a pattern can name in this program, as bits. If neither, it fails with the nearest name,
 * or the nearest line that has a statement. */
enum subject {
    SUBJECT_COMPUTATION = 1,
    SUBJECT_DATUM = 2
};
struct pattern;
int session_subjects_of(struct session *session, const struct pattern *pattern, struct error *err);

/* Replaces $variables and the program's macros, and $1, $2... by index1, index2... The caller frees it. */
char *session_expand(struct session *session, const char *text, struct error *err);

/* An object of the VALUEs of the $variables, without the $. Commands may change it. */
json_t *session_variables(struct session *session);

/* A breakpoint, a watch, an assertion, a trace, a hold: what a user sets, lists and removes by its number. */
struct point {
    unsigned number;    /* from 1, in one series for all families */
    const char *family; /* "breakpoint", "watch"... */
    char *words;        /* as it is listed */
    json_t *rules;      /* an array of RULEs of guest/protocol.h */
    uint64_t hits;      /* the session counts each "hit" and "seen" */
    uint64_t dropped;   /* and those that a rank had to leave out */
    char *trouble;      /* why a condition first had no value, or NULL */
    bool is_quiet;      /* such trouble is expected, and not told */
    bool is_lasting;    /* it stays when the last client has gone */
    /* For each event of one of its rules, which is at that place in `rules`. It may ask the job and change
     * rules. If it is NULL, a "hit" stops the job in the usual words. If not, the rank goes on again unless
     * it calls session_stop(). */
    void (*on_event)(struct session *session, struct point *point, size_t rule, const json_t *event);
    /* Optional, about ten times a second while the job runs, and before it stops or a rank leaves. */
    void (*on_tick)(struct session *session, struct point *point);
    /* Optional: what its list and the job's end should say of it, or NULL. The caller frees it. */
    char *(*remark)(const struct point *point);
    void (*free_state)(void *state);
    void *state;
};

/* Takes over what the point holds, numbers it and its rules, and puts them in force. */
struct point *session_add_point(struct session *session, struct point point);
void session_remove_point(struct session *session, struct point *point);
/* After its `rules` have changed. Those without an "id" get one. */
void session_update_point(struct session *session, struct point *point);
/* A vector, which is the session's. */
struct point *const *session_points(const struct session *session);

/* All of `NAME list` and `NAME remove NUMBER...|all`. */
int points_list(struct invocation *invocation, struct error *err);
int points_remove(struct invocation *invocation, struct error *err);

/* The fields that those commands have in common. */
#define LISTS_POINTS(of_family) \
    .family = (of_family), .usage = "", .states = JOB_ANY_STATE, .run = points_list
#define REMOVES_POINTS(of_family) \
    .family = (of_family), .usage = "NUMBER...|all", .states = JOB_ANY_STATE, .run = points_remove

/* One of the 32 bits of a computation's marks, which stays the point's for its life. 0 if all are taken. */
uint32_t session_take_mark(struct session *session, struct point *point, struct error *err);

/* Pauses the whole job, and then tells the clients "stopped". It takes `cause`, an object with at least a
 * "reason" and a "text". Causes that come together make one event. */
void session_stop(struct session *session, json_t *cause);

/* Hands the points all events that the guests have told up to now. Not for use in on_event(). */
void session_flush(struct session *session);

/* Whether some client is there. */
bool session_is_attended(const struct session *session);

/* Sends an event to the clients. It takes `data`. */
void session_tell(struct session *session, const char *code, const char *text, json_t *data);

/* State that a command keeps as long as the session, by any address of its own as the key. It is NULL at
 * first, and an object or an array that the session releases. */
json_t **session_memory(struct session *session, const void *key);
