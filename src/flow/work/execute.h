/* Runs a ready fragment, publishes what it wrote, and frees it. */
#pragma once

#include "flow/runtime.h"

void execute_computation(struct worker *worker, struct fragment *fragment);

/* Unfolds for a short while. Returns false if it did not get the turn. */
bool execute_unfolding_turn(struct worker *worker);

/* A context for the fragment as it stands, with the inputs that have arrived. */
void execute_prepare(struct parlens_flow_context *context, struct worker *worker, struct fragment *fragment);
