/* After a hang, tells what a waiting fragment or its descendants might have written. It goes through the
 * steps with an interval in place of each value, and may name too much but never too little. */
#pragma once

#include <parlens/flow.h>

/* The `foresee` of a kind whose data is its step. */
void foresee_fragment(struct parlens_flow_context *context);
