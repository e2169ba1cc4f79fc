/* events.c has the hooks that tell the debugger what fragments do. */
#pragma once

#include "flow/debug/debugging.h"

/* What the fragment has set, if the calling thread is telling of its end, and otherwise NULL. */
const struct result *events_results_of(const struct fragment *fragment);

guide_manner_function events_manner_of;
