/* Looks a few steps ahead in the graph, to tell which fragments hold others up. It is only a hint. */
#pragma once

#include "flow/runtime.h"

/* Whether another rank, or many fragments, wait for what this one writes or for what soon follows from it. */
bool demand_is_high(struct worker *worker, const struct fragment *fragment);
