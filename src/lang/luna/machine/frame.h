/* The variables that a running fragment sees, and how they travel in a fragment's arguments. */
#pragma once

#include "lang/luna/machine/code.h"
#include "lang/luna/machine/scratch.h"

union slot {
    struct operand value; /* of an int variable, only `integer` is set */
    struct parlens_flow_key name;
};

struct frame {
    struct parlens_flow_context *context;
    union slot *slots; /* those of one sub; only the captured ones and those declared since are set */
    struct scratch *scratch;
    /* Once the step is performed: the arguments of its function, and the value of any other output. */
    const union luna_argument *passed;
    int32_t number;
    char *error; /* the first that evaluation met, on the heap. Results mean nothing after it */
};

static inline struct parlens_flow_value frame_output(const struct frame *frame, int parameter)
{
    return parameter >= 0 ? frame->passed[parameter].value : parlens_flow_int(frame->number);
}

/* Sets the task's arguments, in scratch memory. */
void frame_pack(const struct frame *frame, const struct step *step, unsigned stage,
                struct parlens_flow_task *task);

unsigned frame_stage(const struct parlens_flow_context *context, const struct step *step);

/* Makes the slots of the running fragment, and returns its stage. */
unsigned frame_unpack(struct frame *frame, const struct step *step);
