/* Finds the rings of the node that this process runs on. Where the run was not started, the first process
 * starts an agent for them. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Notes what it needs of the environment, which a program may clear. */
void node_read_environment(void);

/* Replaces the root's ring folder with this node's. Returns false if the node can have no agent. */
bool node_find_rings(char ring_folder[PATH_MAX], const char *loader_path);
