#pragma once

#include <stdbool.h>

/* Whether every thread of the node that wants to run right now, this one too, could have one of our cores. */
bool node_has_idle_core(void);
