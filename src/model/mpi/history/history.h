/* The second replay of a run, which takes the time that the live one cannot spare. It pairs each send with
 * its receive, lines up each collective's arguments, and goes through each rank's acts in two orders:
 *
 * In the unbuffered one every send waits for its receive and every collective for all members, as MPI allows;
 * a cycle of waits there is a potential deadlock. In the causal one only what really orders ranks waits;
 * vector clocks go along, and show races.
 *
 * A rank's log is taken in slices, as the unbuffered order gets there, so memory follows what is open. */
#pragma once

#include "model/mpi/world.h"

struct job_history;

/* Replays more of a process's log. Returns false if there is none yet. */
typedef bool history_feeder(void *context, const struct process *process);

/* `live` has replayed the whole log already, and tells what a first reading cannot know in time. */
struct history *history_create(struct mpi_model *model, const struct mpi_model *live, history_feeder *feed,
                               void *context);
void history_destroy(struct history *history);

/* What the history takes from the live replay. */
bool history_can_follow(const struct job *live);
bool history_takes_for_threaded(const struct mpi_process *live);

/* A process has joined its job. */
void history_admit(struct history *history, struct mpi_process *process);

/* Follows each batch, and goes as far as the log so far allows. A large job does so only every few batches.
 */
void history_advance(struct history *history);

/* Compares the calls that jobs which are over have left open. All backlogs must have been read. */
void history_finish_ended_jobs(struct history *history);

/* The log has ended. */
void history_finish(struct history *history);

/* One end of a message, or one member's part in a collective. */
struct party {
    const struct site *site;
    int rank;
    struct payload payload;
};

enum conflict_kind {
    CONFLICT_TYPES,
    CONFLICT_TOO_LONG,
    CONFLICT_TOO_SHORT, /* only in a collective */
    CONFLICT_ARGUMENTS, /* those that all members must give alike */
    CONFLICT_EDGE, /* of a graph topology: only the sender lists it if `position` is 0, else only the receiver
                    */
};

/* The first of all those between two sites. */
struct conflict {
    enum conflict_kind kind;
    struct party sender;
    struct party receiver;
    struct envelope envelope; /* of a collective, only the communicator */
    int64_t position;         /* of the first element or argument that differs */
    int64_t arguments[2];     /* the sender's and the receiver's there */
    uint64_t count;
    int *senders; /* rank sets */
    int *receivers;
    bool is_unfinished; /* a call never returned from it */
};

/* Whether it can leave a collective waiting for ever, or leave data behind that spoils a later one. */
bool conflict_derails_collective(const struct conflict *conflict);

enum hold_up {
    HELD_BY_RECEIVER,
    HELD_BY_SENDER,
    HELD_BY_MEMBER
};

/* A rank's wait for the next one of its cycle. */
struct cycle_link {
    enum hold_up reason;
    struct party party;      /* where the operation started */
    const struct site *call; /* in which the rank waits */
    const struct communicator *comm;
    int tag;
    bool is_optional; /* MPI was free not to wait, and did not */
};

struct rival {
    const struct site *site;
    int *ranks; /* a rank set */
};

struct message_race {
    struct party receiver; /* these three are of the first time */
    struct party winner;
    struct party loser;
    const struct communicator *comm;
    int tag; /* that the receive asks for */
    uint64_t count;
    int *receivers;       /* a rank set */
    struct rival *rivals; /* a vector: the sends that compete, winners too */
};

/* Vectors. */
struct history_results {
    struct conflict *conflicts;
    struct cycle_link **cycles;
    struct message_race *races;
    const char *shortfall; /* what could not be checked, or NULL */
};

void history_results_free(struct history_results *results);

/* `job` is the history's own. NULL if it was left out, because a rank's record is incomplete. */
const struct history_results *history_results_of(const struct history *history, const struct job *job);

/* Whether the order of a job's events may be more than its vector clocks show. A race is unproven then. */
bool history_misses_order(const struct history *history, const struct job *job);

/* That of the model's job with this index, or NULL if it is left out. With `must_exist`, such a job is given
 * one that only holds results; all its ranks must have joined. */
struct job_history *history_job(struct history *history, ptrdiff_t index, bool must_exist);
