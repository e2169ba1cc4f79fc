/* The debugger inside one rank. The runtime's threads tell it events (observer.h), and its own thread
 * performs what the agent asks (operation.h).
 *
 * The runtime may tell an event under its own locks, so `lock` comes after those: nobody calls a service of
 * the gate while holding it. A guest and its rules are never freed, as threads of the program may outlive the
 * run, and read rules without a lock. */
#pragma once

#include <pthread.h>

#include "debug/guest/keeps.h"
#include "debug/guest/operation.h"
#include "debug/guest/outbox.h"
#include "debug/guest/rules.h"

/* The computation, or for MPI the thread, that may go on in spite of the pause. */
struct step {
    enum {
        STEP_NONE,
        STEP_OFFERED, /* whatever is about to run next takes it */
        STEP_TAKEN
    } stage;
    pthread_t thread;
    json_t *description; /* of what has taken it, until the operation answers */
};

struct guest {
    struct gate *gate;
    struct guest *next;                   /* in this process */
    const struct rule_set *_Atomic rules; /* changes under the lock */
    _Atomic bool heeds_every_beginning;   /* a step is offered, or threads are to wait */
    bool is_forked;                       /* this is a child, which has no guest's thread */

    /* For its own thread. */
    int socket;
    int64_t round;
    bool has_told_pause; /* what wake() was last called for */
    bool is_dismissed;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    bool has_orders;
    bool is_attended;
    bool is_ordered_to_pause;
    bool has_stopped;     /* by itself */
    bool is_at_beginning; /* it has been paused since it came, so an MPI thread waits at the end of a call too
                           */
    bool is_leaving;
    bool is_gone; /* its thread has ended */
    struct step step;
    struct keeps keeps;
    json_t *passed_stops; /* computations that have stopped the rank and gone on, in detail */
    struct outbox outbox;
};

/* These need the lock. */
static inline bool guest_is_paused(const struct guest *guest)
{
    return guest->is_ordered_to_pause || guest->has_stopped;
}

/* Brings the debugger's half of the gate up to date; or only the interests in one kind of computation. */
void guest_publish(struct guest *guest);
void guest_publish_kind(struct guest *guest, unsigned kind);

/* Waits for `changed`, but not for long: the agent takes a wait without a limit for a sign of deadlock. */
void guest_wait(struct guest *guest, int milliseconds);

enum {
    USUAL_WAIT_MS = 200
};

/* These are for its own thread, without the lock. */

/* Lets the runtime know if the pause has begun or ended. */
void guest_wake_runtime(struct guest *guest);

/* Drops all rules, and lets everything go on. */
void guest_stand_down(struct guest *guest);

/* Answers requests until it is dismissed or the socket closes. */
void guest_serve(struct guest *guest);

/* The gate's leave(). */
void guest_leave(struct gate *gate);
