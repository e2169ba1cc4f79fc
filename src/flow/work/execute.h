/* Runs a ready fragment, publishes what it wrote, and frees it. */
#pragma once

#include "flow/runtime.h"

void execute_computation(struct worker *worker, struct fragment *fragment);

/* Unfolds for a short while. Returns false if it did not get the turn. */
bool execute_unfolding_turn(struct worker *worker);

/* Runs one fragment in spite of a pause, if no other worker has taken the step that is due. */
void execute_step(struct worker *worker);

/* Undoes a run that has failed, as far as that can be done, and sends the worker back to its loop. `broken`
 * is the fragment, or the iteration that has been taken out of it. It is held. */
_Noreturn void execute_break_off(struct parlens_flow_context *context, struct fragment *broken);

/* A context for the fragment as it stands, with the inputs that have arrived. */
void execute_prepare(struct parlens_flow_context *context, struct worker *worker, struct fragment *fragment);
