/* The one interface between a debugger and a runtime. Unused, it costs one predictable branch for each event.
 *
 * The runtime owns the gate. When the node's agent calls for it, the runtime has the debugger's guest loaded
 * into the process (gate/summons.h), which fills in the debugger's half. */
#pragma once

#include <stdatomic.h>

#include "gate/terms.h"

enum gate_event_code {
    /* Of a computation. An MPI call has only the second and the third. */
    GATE_CREATED,
    GATE_ABOUT_TO_RUN,
    GATE_FINISHED, /* or unfolded. Its outputs are among its parts, and are published only afterwards. */
    /* Of a datum. A message is computed when it is about to be sent, and used when it has been received. */
    GATE_COMPUTED,
    GATE_TRANSFERRED, /* told by the rank that it has come to */
    GATE_USED,
    GATE_DESTROYED,
    /* Told whatever the interests, while the gate is armed. */
    GATE_FAILED, /* a computation; only if `catches_failures` */
    GATE_STUCK,  /* all ranks agree that nothing can run, and some computations wait or are held */
    GATE_EVENT_CODES
};

struct gate_event {
    enum gate_event_code code;
    const struct gate_computation *computation; /* for a datum its writer or reader, or NULL */
    const struct gate_datum *datum;             /* NULL for an event of a computation */
    int peer;                                   /* from which a datum was transferred, or -1 */
    const char *words; /* why it failed, or how a branch or a loop's test came out; or NULL */
};

enum gate_verdict {
    GATE_GO_ON, /* after GATE_STUCK: the run ends as it would without a debugger */
    /* After GATE_ABOUT_TO_RUN or GATE_FAILED the debugger keeps the computation until it settles it. After
     * GATE_STUCK the run stays open, and tells again only after a pause has ended or something has run. */
    GATE_HOLD,
    GATE_DROP /* after GATE_CREATED or GATE_ABOUT_TO_RUN: it never runs, and nobody waits for its end */
};

enum gate_settlement {
    SETTLE_RELEASE, /* it is about to run once more; a broken one then fails for good */
    SETTLE_STEP,    /* the same, in spite of the pause */
    SETTLE_DROP     /* as GATE_DROP; for a broken one whose outputs have been supplied, too */
};

struct gate_activity {
    unsigned running; /* threads inside a computation */
    uint64_t ready;   /* computations that could begin */
    uint64_t sent;    /* the runtime's own messages: when the sums over all ranks agree, none is under way */
    uint64_t received;
    uint64_t graph_bytes; /* of the runtime's records */
    uint64_t value_bytes;
};

typedef void gate_part_visitor(void *context, const struct gate_part *part);
typedef void gate_datum_visitor(void *context, const struct gate_datum *datum);
/* It may return GATE_DROP for one that is waiting or ready. */
typedef enum gate_verdict gate_computation_visitor(void *context, const struct gate_computation *computation);

struct gate;

/* The debugger's thread may call these at any time, paused or not. Those that a model has no use for are
 * NULL. A visitor may be called under the runtime's locks, and may call only visit_parts(). */
struct gate_services {
    /* For the computation of an event, of a visit, or a held one. `parts` has a bit for each kind wanted. */
    void (*visit_parts)(struct gate *gate, const struct gate_computation *computation, unsigned parts,
                        gate_part_visitor *visit, void *context);
    /* Optional: the same for the one PART_VARIABLE of that name, which is quicker. */
    void (*visit_variable)(struct gate *gate, const struct gate_computation *computation, const char *word,
                           gate_part_visitor *visit, void *context);
    /* What this rank knows, of the kinds for which the array is true. Those that are done or gone are shown
     * as far as they are remembered. Messages are the latest of each channel. */
    void (*visit_computations)(struct gate *gate, const bool *kinds, bool wants_done,
                               gate_computation_visitor *visit, void *context);
    void (*visit_data)(struct gate *gate, const bool *kinds, gate_datum_visitor *visit, void *context);
    void (*visit_macros)(struct gate *gate, void (*visit)(void *context, const struct gate_macro *macro),
                         void *context);
    struct gate_activity (*activity)(struct gate *gate);

    /* After `is_paused` has changed. */
    void (*wake)(struct gate *gate);
    /* Lets one ready computation begin in spite of the pause, and counts it as running. False if there is
     * none. */
    bool (*step)(struct gate *gate);
    void (*settle)(struct gate *gate, void *handle, enum gate_settlement settlement);
    /* These return NULL, or why not. The first writes a datum, of which it reads the kind, the name, the
     * scope and the value. The second has a held or broken computation call another of the program's
     * functions. */
    const char *(*supply)(struct gate *gate, const struct gate_datum *datum);
    const char *(*substitute)(struct gate *gate, void *handle, const char *function);
};

struct gate {
    /* The runtime's half, which does not change. */
    enum gate_model model;
    int rank;
    int ranks;
    const struct gate_kind *kinds;
    size_t kind_count;
    const struct gate_kind *data_kinds;
    size_t data_kind_count;
    const struct gate_services *services;
    /* If so, a computation is held by its thread's waiting inside observe(), whose verdict means nothing.
     * If not, observe() is called under the runtime's locks, and must not wait. */
    bool waits_in_observer;

    /* The debugger's half. The runtime provides the two arrays, zeroed. */
    _Atomic bool is_armed;
    _Atomic bool is_paused; /* what is running finishes, and nothing new begins */
    _Atomic bool catches_failures;
    _Atomic uint8_t *interests; /* by kind: a bit for each code that the debugger wants to be told */
    _Atomic uint8_t *data_interests;
    void *debugger;
    /* On the runtime's threads, several at once. */
    enum gate_verdict (*observe)(struct gate *gate, const struct gate_event *event);
    /* When the run is over. It waits for the debugger's last word, after which the gate may be freed. */
    void (*leave)(struct gate *gate);
};

static inline bool gate_is_armed(const struct gate *gate)
{
    return __builtin_expect(atomic_load_explicit(&gate->is_armed, memory_order_acquire), 0);
}

static inline bool gate_wants(const _Atomic uint8_t *interests, unsigned kind, enum gate_event_code code)
{
    return atomic_load_explicit(&interests[kind], memory_order_relaxed) & 1U << code;
}
