/* The thread that keeps letters moving while all workers run long fragments, and gives work to idle ranks.
 * Each time that it wakes it takes a core from a worker, so it naps longer while they see to the post. It
 * also lets a debugger in at such times, which is all that it does in a lone process. */
#pragma once

#include "flow/runtime.h"

bool courier_is_wanted(const struct runtime *runtime);
void *courier_run(void *courier);

/* For a worker that begins a fragment which usually takes so long, or 0 if that is unknown. */
void courier_expect(struct runtime *runtime, int64_t usual_ticks);

/* Once the run is over. */
void courier_dismiss(struct runtime *runtime);
