/* The state of one process's part of a run. Each part's file says how that part works.
 *
 *   graph/     keys, values and computation fragments, as plain data
 *   record/    the event log
 *   net/       letters between ranks, and the transport that carries them
 *   data/      where data fragments are stored, read and freed
 *   work/      threads, placement, unfolding, and agreement on the end of the run
 *   evidence/  what is left of the graph at the end, written down for the analysis
 *   debug/     the runtime's half of the gate
 *
 * Each folder uses only those above it in this list, and hooks.h. */
#pragma once

#include <setjmp.h>
#include <stdalign.h>

#include "flow/graph/fragment.h"
#include "gate/gate.h"
#include "log/task_attach.h"

/* A run of a fragment is numbered by its worker and a serial; so is an instance of a declaration. */
enum {
    SERIAL_BITS = 36,
    TICKS_PER_MICROSECOND = 90 /* about: it only paces chores */
};

struct ready_queue {
    struct lock lock;
    _Atomic size_t count;
    unsigned turns;
    struct fragments urgent;
    struct fragments usual;
    struct fragment **ordered; /* a heap */
    struct fragments sources;
};

/* Of the values that one output of a kind wrote. */
struct output_use {
    int64_t unread;
    bool is_written;
    bool is_read;              /* or deleted */
    const struct key *example; /* of the unread ones, once the run is over */
};

/* What one worker knows of a kind. */
struct kind_tally {
    struct output_use *outputs; /* a vector */
    _Atomic int64_t finished_children;
    _Atomic int64_t counted_values; /* that it wrote, and that wait here for their last read */
    _Atomic int64_t usual_ticks;    /* of its runs; 0 until one has ended */
};

struct result {
    struct parlens_flow_value value;
    int32_t reads;
};

struct run_sample {
    unsigned runs;
    unsigned unfolded; /* those of them that the unfolding spawned */
    uint64_t ticks;
};

/* As work/standstill.h explains. */
enum whereabouts {
    WORKER_IDLE,
    WORKER_IN_RUNTIME,
    WORKER_IN_PROGRAM, /* or it waits for the debugger */
};

/* A thread of the runtime. The last one is the courier, which runs no fragments. */
struct worker {
    alignas(CACHE_LINE) struct ready_queue ready;

    alignas(CACHE_LINE) struct runtime *runtime;
    unsigned index;
    uint64_t latest_run;
    uint64_t latest_instance;
    /* Ready, and not yet in a queue. */
    struct fragments woken; /* by data that has just arrived */
    struct fragments spawned;
    struct fragment *next;
    unsigned unnoticed_ends; /* of fragments and counted values, since it last told the unfolding */
    struct kind_tally *kinds;
    _Atomic int64_t bytes_taken; /* for the graph; another worker may give them back */
    _Atomic int64_t bytes_given_back;
    _Atomic int64_t unfinished; /* the fragments that it has admitted, less those that it has ended */
    struct result *results;     /* a vector, for the running fragment's outputs */

    struct run_sample sample;
    struct {
        int64_t progress;
        uint64_t tick;
    } watched; /* when it last looked at the soloist */

    struct ring_writer *ring; /* NULL if it is not recorded */
    uint64_t recorded_tick;
    uint64_t tick; /* a recent reading of the clock */
    uint64_t post_tick;
    uint64_t limits_tick;
    struct parlens_flow_context *running;

    _Atomic enum whereabouts whereabouts;
    uint64_t debugger_tick; /* when it last looked for one */
    jmp_buf *landing;       /* where it starts afresh after a failure that a debugger has caught */
    struct recollection *recollection;
};

struct runtime {
    const struct parlens_flow_program *program;
    uint32_t rank;
    uint32_t ranks;
    uint32_t ranks_on_node;
    unsigned worker_count; /* without the courier */
    struct worker *workers;
    uint64_t graph_limit;
    bool stays_after_hang;

    struct transport *transport; /* NULL for a lone process */
    const struct task_probe *probe;
    const struct flow_guide *guide; /* or NULL */
    struct gate gate;
    _Atomic bool is_standstill_due;
    _Atomic unsigned steps_due;     /* in spite of a pause */
    _Atomic enum task_ending stop;  /* ENDING_FINISHED until an error ends the run early */
    struct worker *_Atomic soloist; /* or NULL */
    _Atomic bool is_over;
    enum task_ending ending;

    struct outboxes *outboxes;
    struct far_readers *far_readers;
    struct tombstones *tombstones;
    struct graveyard *graveyard;
    struct store *store;
    struct copies *copies;
    struct unfolding *unfolding;
    struct post *post;
    struct rest *rest;
    struct balance *balance;
    struct termination *termination;
    struct holds *holds;
    struct debugging *debugging;
    struct fragments leftovers; /* once the run is over */

    /* For the transport, and for all that `termination` must not see half done. */
    alignas(CACHE_LINE) struct lock post_lock;
    _Atomic uint64_t next_memory_check; /* in bytes held */
    _Atomic uint32_t courier_bell;
    _Atomic bool courier_is_away;
};

struct foresight {
    void (*hear)(struct foresight *foresight, struct parlens_flow_name name,
                 const struct parlens_flow_range *ranges, size_t range_count, bool is_open);
};

struct parlens_flow_context {
    struct worker *worker;
    struct fragment *fragment;
    const struct parlens_flow_kind *kind;
    struct trail trail;
    struct lineage lineage; /* for its children */
    unsigned calls_spawned;
    int32_t counter;
    struct fragment *successor; /* what it will become, or NULL */
    uint32_t successor_rank;
    bool is_foreseeing;
    bool is_described;           /* in the log, as failing */
    bool repeats;                /* if it has a successor: that starts afresh */
    struct fragment *iteration;  /* or NULL: it stands for a loop's present one before a debugger */
    struct foresight *foresight; /* while it foresees: NULL, or who listens in place of the log */
};

/* The calling thread's, or NULL. */
extern __thread struct worker *current_worker __attribute__((tls_model("initial-exec")));

/* The courier too. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator
#define FOR_EACH_WORKER(item, runtime)                                                                   \
    for (struct worker *item = (runtime)->workers; item <= (runtime)->workers + (runtime)->worker_count; \
         item++)
// NOLINTEND(bugprone-macro-parentheses)

static inline uint32_t rank_among(const struct runtime *runtime, int64_t number)
{
    if (runtime->ranks == 1)
        return 0;
    int64_t rest = number % runtime->ranks;
    return (uint32_t)(rest < 0 ? rest + runtime->ranks : rest);
}

/* The writer of a value that a debugger has supplied. It has a tally, but is not in the program's table. */
static inline uint32_t runtime_supplier_kind(const struct runtime *runtime)
{
    return (uint32_t)runtime->program->kind_count;
}

/* Whoever holds the post's lock may act as this worker. */
static inline struct worker *runtime_courier(const struct runtime *runtime)
{
    return &runtime->workers[runtime->worker_count];
}

static inline enum parlens_flow_role runtime_role_of(const struct runtime *runtime,
                                                     const struct fragment *fragment)
{
    return runtime->program->kinds[fragment->kind].role;
}

static inline bool runtime_is_stopping(const struct runtime *runtime)
{
    return PEEK(runtime->stop) != ENDING_FINISHED;
}

static inline bool runtime_may_work(const struct runtime *runtime)
{
    return !runtime_is_stopping(runtime) && !PEEK(runtime->gate.is_paused);
}

/* No further fragment begins, here at once and on other ranks soon. Returns false if that was so already. */
static inline bool runtime_stop(struct runtime *runtime, enum task_ending why)
{
    enum task_ending going = ENDING_FINISHED;
    return atomic_compare_exchange_strong(&runtime->stop, &going, why);
}

static inline bool worker_sees_elapsed(const struct worker *worker, uint64_t since, int64_t microseconds)
{
    return (int64_t)(worker->tick - since) >= microseconds * TICKS_PER_MICROSECOND;
}

static inline void worker_count_bytes(struct worker *worker, int64_t change)
{
    if (change > 0)
        BUMP(worker->bytes_taken, change);
    else
        BUMP(worker->bytes_given_back, -change);
}

/* While others work it may be too low, but never too high. */
static inline int64_t runtime_graph_bytes(const struct runtime *runtime)
{
    int64_t bytes = 0;
    FOR_EACH_WORKER (worker, runtime)
        bytes += worker->bytes_taken;
    FOR_EACH_WORKER (worker, runtime)
        bytes -= worker->bytes_given_back;
    return bytes;
}

/* For a fragment that comes to this rank, with 1, or leaves it or ends, with -1. */
static inline void worker_count_fragment(struct worker *worker, const struct fragment *fragment, int64_t sign)
{
    worker_count_bytes(worker, sign * fragment->size);
    BUMP(worker->unfinished, sign);
}
