/* The agent of a far node: one on which the run was not started. The first rank there starts it, and it
 * serves until the root lets it go. */
#pragma once

#include "launch/companion.h"

/* Returns an exit status once the rings can be joined, and goes on in the background. */
int node_agent_start(const char *ring_folder, const struct node_companion *companion);
