/* The state of a run's MPI jobs. It holds only what is open: messages not yet received, requests not yet
 * completed, and collectives that some member has not yet entered.
 *
 * Messages are counted by channel, within which MPI keeps their order. Counts do not depend on which rank's
 * stream is replayed first, so no stream ever waits for another process's. Whatever the model cannot follow
 * is marked uncertain, and no finding may rest on it.
 *
 * A "rank" is a rank of MPI_COMM_WORLD. A "member" is an index into a communicator's `ranks`. */
#pragma once

#include "base/containers.h"
#include "base/pool.h"
#include "log/mpi_events.h"
#include "log/type_map.h"
#include "model/mpi/handle_map.h"
#include "model/run.h"

enum {
    MAX_RANKS = 1 << 20,
    UNKNOWN_COUNT = -1
};

struct datatype {
    const char *name; /* NULL for a derived one */
    uint64_t size;
    const struct type_map *map; /* NULL if unknown */
    const struct site *made_at; /* NULL for a predefined one */
};

struct datatype_key {
    const char *name;
    uint64_t size;
    const struct site *made_at;
    uint64_t map_hash;
};

struct violation {
    enum violation_kind kind;
    bool is_aliasing;
    uint64_t count;
    struct mark marks[MAX_VIOLATION_PLACES];
    char *text; /* of the first one: its lines, as violation_line lists them */
};

struct payload {
    int64_t count;
    const struct datatype *datatype; /* NULL if unknown */
};

/* Consecutive messages of a channel that came from one site. */
struct send_run {
    const struct site *site;
    struct payload payload;
    uint64_t end; /* the ordinal after its last message */
};

struct envelope {
    struct communicator *comm;
    int64_t tag; /* wide, so that the struct has no padding and can be a key */
    int source;  /* members */
    int destination;
};

struct channel {
    struct envelope envelope;
    struct channel *next; /* in its bucket */
    uint64_t sent;
    uint64_t received; /* may be ahead of `sent` while the sender's stream lags */
    bool is_marked;
    /* The runs cover at least the messages not yet received. */
    struct send_run *earlier_runs; /* a vector */
    struct send_run last_run;      /* its site is NULL if there is none */

    /* The history's. */
    struct half *first_unpaired;
    struct half *last_unpaired;
    uint32_t streams[2]; /* that last sent and received */
};

/* What the members of a collective must agree on. */
struct collective_call {
    const struct site *site; /* NULL for a member that has not come */
    const char *reduction;   /* NULL if it has none */
    int root;                /* a member; PEER_NOBODY if it has none, or if this member is not told */
};

/* Consecutive equal collectives, as the first member to come made them. */
struct collective_run {
    struct collective_call call;
    uint64_t end;
    int first_member;
    bool sites_differ;
};

struct mismatch {
    uint64_t ordinal;
    struct collective_call *calls; /* by member */
    bool *site_is_borrowed;        /* by member: it made the same call, but perhaps from another line */
};

struct member {
    uint64_t collectives; /* how many it has entered */
    size_t run;           /* no later than the run of its next one */
    const struct site *last_collective;
};

enum object_kind {
    OBJECT_WORLD,
    OBJECT_SELF,
    OBJECT_COMM,
    OBJECT_GROUP,
    OBJECT_FILE,
    OBJECT_WINDOW,
    OBJECT_PLAN,       /* the starts of a persistent collective */
    OBJECT_PARTITIONS, /* partitioned transfers, which match only one another, in the order of their making */
};

/* Anything with a sequence of collectives: also a file, a window, or the group of MPI_Comm_create_group. */
struct communicator {
    uint64_t id;
    struct job *job;
    enum object_kind kind;
    const struct site *made_at; /* NULL for a predefined one */
    int *ranks;                 /* a vector; an intercommunicator's two groups follow one another */
    int first_group_size;
    struct member *members;
    struct collective_run *runs; /* a vector */
    size_t runs_before_trim;
    struct mismatch *mismatch;        /* the first, after which its collectives mean nothing */
    struct window_standing *standing; /* of a window in the live replay; may be NULL */
    int releases;
    struct meeting **meetings; /* the history's: a vector */
    uint64_t meetings_start;   /* the ordinal of the first */
    unsigned pins;             /* the sweep leaves it while the history refers to it */
    bool is_uncertain;
    uint64_t sure_collectives; /* how many still line up, once it is uncertain */
    bool is_marked;
};

/* One call's work, from its start to its completion. */
struct operation {
    const struct site *site;
    struct communicator *comm; /* NULL if the model does not follow it */
    struct channel *out;       /* NULL unless it sends */
    struct channel *in;        /* NULL unless it receives, and for a wildcard until that has matched */
    struct payload sent;
    struct payload received;
    const char *reduction;
    uint64_t ordinal; /* of its message in `out`, or of the collective in `comm` */
    uint64_t posted;  /* orders the receives of one process */
    int member;
    int source; /* a member, PEER_ANY, or PEER_NOBODY unless it receives or probes */
    int tag;    /* that it receives; that the leaders use in MPI_Intercomm_create */
    int root;
    int remote_leader; /* a rank, for the leader in MPI_Intercomm_create; else PEER_NOBODY */
    bool has_count;
    bool is_cancelled; /* asked to be; it may yet take effect */
    union {            /* the history's reference, by the site's kind; or NULL */
        struct half *half;
        struct meeting *meeting;
    };
};

struct request {
    struct operation operation;
    bool exists;
    bool is_active;
    bool was_cancelled; /* says the status with which it is being completed */
};

/* Taken from its channel by a matched probe, and not yet received. */
struct held_message {
    uint64_t handle;
    struct channel *channel;
    uint64_t ordinal;
    const struct site *probed_at;
    struct half *half; /* the history's, or NULL */
};

struct open_call {
    struct operation operation;
    uint32_t *requests;                  /* a vector */
    const struct communicator *released; /* what it frees, or NULL */
    uint64_t handle;                     /* of that */
    enum mpi_field handle_field;
    uint32_t shape;               /* its id */
    struct violation *violations; /* a vector: the excusable ones */
    bool is_faulty;               /* it has a violation of any sort */
    bool is_on_window;
    bool has_failed;
    bool has_succeeded; /* for a poll */
};

/* A failed poll: of a request, or else of a probe's operation. */
struct poll {
    struct operation operation;
    uint32_t request;
};

struct mpi_shape {
    const struct site *site;
    uint32_t present;            /* a bit for each field */
    uint8_t room;                /* for values */
    uint8_t places[FIELD_LIMIT]; /* of their values */
    int64_t values[];
};

/* The operation that each call of a shape starts. */
struct plan {
    uint64_t epoch; /* its process's, when it was worked out; 0 if it never was */
    uint32_t shape; /* its id */
    bool is_on_window;
    struct operation operation;
};

/* The members of the communicator that a thread is making, as runs of consecutive ranks. */
struct rank_run {
    int first;
    int length;
};

struct listed_group {
    struct rank_run *runs; /* a vector */
    int size;
};

struct mpi_thread {
    struct stream *stream;
    struct mpi_process *process;
    struct mpi_shape **shapes; /* a vector, by id */
    struct plan *plans;        /* a vector, by a shape's id under its process's `plan_mask` */
    unsigned depth;
    unsigned deepest;
    struct open_call *calls;       /* as many as it ever had open at once */
    const struct site *last_call;  /* other than a query */
    struct poll *polls;            /* a vector: those since it last changed anything */
    struct listed_group listed[2]; /* the local and the remote one */
    uint64_t *arrays[ARRAY_KINDS]; /* vectors; the live replay keeps only a type map */
    bool has_arrays;               /* of a collective */
    bool is_in_place;
    uint64_t in_place_entry; /* which of its stream's entries was last said to be in place, from 1 */
    bool communicates;
};

struct binding {
    struct communicator *comm;
    int member;
};

struct handle_key {
    uint64_t field;
    uint64_t handle;
};

/* A call that the program made when MPI was not open, or a second MPI_Init. */
struct untimely_call {
    const struct site *site; /* NULL if there was none */
    enum mpi_phase phase;
};

struct mpi_abort {
    const struct site *site; /* NULL if there was none */
    const char *error;       /* the library's words for a fatal error; NULL for MPI_Abort */
    const struct stream *stream;
    int code;
    uint64_t time;
    bool names_violation; /* the class of its fatal error is that of `violation` */
    enum violation_kind violation;
};

/* A site that has given MPI_ANY_SOURCE, MPI_PROC_NULL or MPI_ANY_TAG, or a number that is the same. */
struct special_use {
    const struct site *site;
    enum mpi_field field;
    int value;
};

struct library_thread {
    pid_t id;
    bool is_sure;
};

struct mpi_process {
    struct process *process;
    struct job *job;                        /* NULL before MPI_Init has returned */
    int rank;                               /* until then the launcher's word, or -1 */
    struct mpi_thread **threads;            /* a vector */
    struct library_thread *library_threads; /* a vector */
    bool allows_concurrent_calls;
    bool uses_sessions;
    int open_sessions;
    bool is_finishing; /* in MPI_Finalize and past its callbacks, or beyond */
    bool intercomms_raced;
    const struct site *init;
    const struct site *finalize;
    struct untimely_call untimely;
    struct untimely_call unfinished_untimely; /* one that some libraries allow, but that has not returned */
    struct mpi_abort abort;
    struct special_use *special_uses; /* a vector */
    struct violation *violations;     /* a vector */

    uint64_t epoch; /* grows whenever a shape's plan may be out of date */
    uint64_t plan_mask;
    uint64_t receives_posted;
    uint64_t *withdrawn; /* a vector: the `posted` of each transfer that was cancelled or rejected */
    bool lost_withdrawn; /* there were too many */
    struct track *track; /* NULL unless the history follows the process */
    bool is_sated;       /* the history has enough of its log for now */
    struct {
        struct envelope key;
        uint64_t value;
    } * partitioned_made;
    struct request *requests;    /* a vector, by number */
    struct operation *abandoned; /* a vector: receives whose requests were freed */
    struct held_message *held;   /* a vector */
    struct {
        const struct channel *key;
        struct operation value;
    } * buffered; /* the last send in each channel that went through the attached buffer */
    struct {
        struct handle_key key;
        struct binding value;
    } * bindings;
    struct handle_map datatypes;
    struct handle_map reductions; /* their names */
    struct {
        uint64_t key;
        uint64_t value;
    } * intercomms_made; /* by the hash of their groups */
};

/* What makes two processes' communicators one. */
struct identity {
    uint64_t parent;
    uint64_t ordinal;
    uint64_t members_hash;
    uint64_t kind;
};

struct job {
    const char *launch_key;
    int size;
    struct mpi_process **processes; /* by rank; NULL for one that was not recorded */
    struct communicator *world;
    bool has_unknown_objects;
    bool has_uncertain_comms;
    bool needs_clocks; /* it receives from any source, or makes one-sided calls */
    uint64_t last_comm_id;
    size_t objects_before_sweep;
    struct {
        struct identity key;
        struct communicator *value;
    } * comms;
    struct channel **channels;        /* a vector */
    struct channel **channel_buckets; /* a vector, whose length is a power of two */
    struct pool channel_pool;
};

struct mpi_model {
    struct run *run;
    struct job **jobs; /* vectors */
    struct mpi_process **processes;
    struct {
        struct datatype_key key;
        struct datatype *value;
    } * datatypes;
    size_t datatype_values;
    bool has_sessions;
    struct buffer_notes *buffer_notes; /* these two are made when they are first needed */
    struct windows *windows;
    struct history *history; /* NULL in the live replay */
};

struct mpi_model *mpi_model_create(struct run *run);
void mpi_model_destroy(struct mpi_model *model);

/* Frees what only serves to replay more events, of which the model must take none afterwards. */
void mpi_model_retire(struct mpi_model *model);

/* Finds or adds the thread that writes a stream. */
struct mpi_thread *mpi_thread_of(struct mpi_model *model, struct stream *stream);

/* Puts a process into the job of its launch, or starts a job. Returns false for an impossible rank or size.
 */
bool mpi_process_join(struct mpi_model *model, struct mpi_process *process, uint64_t rank, uint64_t size);

/* The part of that which remains once the job is known. */
void job_take_process(struct job *job, struct mpi_process *process, int rank);

/* Brings its launch's stage up to date, once it has entered MPI_Init or joined its job. */
void mpi_process_tell_stage(struct run *run, const struct mpi_process *process);

/* Without MPI_Finalize, a process that has closed its sessions may open another, until it has ended. */
void mpi_notice_ended_sessions(struct mpi_model *model);

/* Whether all of the process's events so far are in the model. NULL gives false. */
bool mpi_process_is_known(const struct mpi_process *process);

/* Whether it is known to send and receive nothing more. */
static inline bool mpi_process_has_finished(const struct mpi_process *process)
{
    return mpi_process_is_known(process) && process->is_finishing;
}

/* A vector by rank, with those too that never came back from MPI_Init. NULL for one that was not recorded. */
const struct process **job_list_processes(const struct mpi_model *model, const struct job *job);

/* Whether every recorded rank has finalized and ended. */
bool job_is_over(const struct job *job);

/* A rank of the job that has ended without MPI_Finalize, or NULL. */
const struct mpi_process *job_lost_process(const struct job *job);

/* Whether more than one of its threads has communicated. */
static inline bool mpi_process_has_several_callers(const struct mpi_process *process)
{
    int callers = 0;
    FOR_EACH (thread, process->threads)
        callers += (*thread)->communicates;
    return callers > 1;
}

/* The innermost call that the thread is in, or NULL. */
static inline struct open_call *mpi_thread_call(struct mpi_thread *thread)
{
    return thread->depth ? &thread->calls[thread->depth - 1] : NULL;
}

static inline bool operation_is(const struct operation *operation, enum mpi_trait trait)
{
    return operation->site->traits & trait;
}

/* An unknown datatype counts as `unknown_size`. */
uint64_t payload_bytes(struct payload payload, uint64_t unknown_size);
