/* Runs steps as fragments of the runtime. */
#pragma once

#include "lang/luna/machine/code.h"

/* The `run` of every kind. Its data is the step. */
void execute_fragment(struct parlens_flow_context *context);

/* A fragment that ends the run with this message, which must outlive the result. */
struct parlens_flow_task fault_task(const struct step *fault, const char *message);
