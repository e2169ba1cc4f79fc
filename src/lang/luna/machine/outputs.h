/* Applies a step's recommendations about its outputs, and its deletions. */
#pragma once

#include "lang/luna/machine/frame.h"

/* Sets the task's outputs, in scratch memory. */
void outputs_describe(struct frame *frame, const struct step *step, struct parlens_flow_task *task);

/* Takes over what the function wrote into `arguments`. Any other output gets `number`. */
void outputs_publish(struct frame *frame, const struct step *step, const union luna_argument *arguments,
                     int32_t number);

void delete_fragments(struct frame *frame, const struct step *step);
