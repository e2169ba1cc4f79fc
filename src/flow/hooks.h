/* Where the runtime calls up into debug/, which tells the gate. Callers on a hot path first see whether it is
 * armed. */
#pragma once

#include "flow/graph/stamp.h"
#include "flow/runtime.h"

/* Lets the debugger's guest in, if it has been called for. The worker holds no lock and no turn. */
void hook_look_for_debugger(struct worker *worker);

/* Returns false if the fragment is dropped. The caller then destroys it. */
bool hook_created(struct runtime *runtime, struct fragment *fragment);

enum passage {
    PASSAGE_OPEN,
    PASSAGE_UNSEEN, /* it may run, and that is no step for the user */
    PASSAGE_HELD,
    PASSAGE_DROPPED
};

/* Asks whether the fragment may run. If it is held or dropped, it is no longer the caller's. */
enum passage hook_about_to_run(struct worker *worker, struct fragment *fragment);

/* After a run that has not failed, and before its outputs are published. It may drop the successor. */
void hook_finished(struct parlens_flow_context *context);

/* A loop is shown one iteration at a time, but only while the debugger wants that. */
static inline bool hook_watches_iterations(const struct runtime *runtime, uint32_t kind)
{
    return gate_is_armed(&runtime->gate) && (gate_wants(runtime->gate.interests, kind, GATE_ABOUT_TO_RUN) ||
                                             gate_wants(runtime->gate.interests, kind, GATE_FINISHED));
}

/* These two are about the context's `iteration`, which is no longer the context's if it is held. */
enum passage hook_about_to_iterate(struct parlens_flow_context *context);
void hook_iterated(struct parlens_flow_context *context);

/* For iterations that were not watched, from `first` to the context's counter. */
void hook_slice_finished(const struct parlens_flow_context *context, int32_t first);

void hook_declared(struct worker *worker, struct parlens_flow_name name);

/* `value` is unset if another rank keeps it. `peer` is -1 unless it has come from there. */
void hook_datum(struct runtime *runtime, enum gate_event_code code, const struct key *key,
                struct parlens_flow_value value, int peer);

/* Whether the running fragment's failure would be told. The second tells it, and returns unless the debugger
 * keeps the fragment: then the worker starts afresh. */
bool hook_catches_failure(const struct worker *worker);
void hook_failed(struct worker *worker, const char *words);

enum gate_verdict hook_stuck(struct runtime *runtime);
