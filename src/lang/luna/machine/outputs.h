/* Applies a step's recommendations about its outputs, and its deletions. */
#pragma once

#include "lang/luna/machine/frame.h"

/* Sets the task's outputs, in scratch memory. */
void outputs_describe(struct frame *frame, const struct step *step, struct parlens_flow_task *task);

/* Takes over the values that the frame has for them, and then does the step's deletions. */
void outputs_publish(struct frame *frame, const struct step *step);

/* The one at this place among the running fragment's, or NULL. */
const struct output *outputs_find(struct frame *frame, const struct step *step, size_t position);
