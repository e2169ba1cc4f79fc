/* The workers' loop. */
#pragma once

#include "flow/runtime.h"

/* The caller is worker 0. Returns when the run is over and the other threads have ended. */
void threads_run(struct runtime *runtime);
