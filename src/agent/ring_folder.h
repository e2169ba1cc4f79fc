/* The agent's side of the folder that log/ring.h describes. */
#pragma once

#include "base/error.h"
#include "log/ring.h"

/* Where ring folders are made, if not in /dev/shm. */
#define RING_PARENT_VARIABLE "PARLENS_RING_DIR"

struct ring_folder {
    char *path;
    struct ring_hub *hub;
    int hub_file; /* locked, so that nobody takes over the rings of a run that is still going */
};

const char *ring_folder_parent(void);
struct ring_folder *ring_folder_create(struct error *err);

/* Takes over the folder of a run whose agent is dead. Returns NULL if there is no such folder of this user's.
 */
struct ring_folder *ring_folder_reclaim(const char *path);

/* For a far node's agent, in a folder that a rank has made. What dead far agents left there or beside it is
 * deleted. NULL if it cannot be had. */
struct ring_folder *ring_folder_adopt_far(const char *path);

/* A vector of what the probes said they could not record. */
char **ring_folder_troubles(const struct ring_folder *folder);

/* Tells the probes that nobody listens, and deletes the folder. */
void ring_folder_remove(struct ring_folder *folder);

/* Lets go of it and leaves it in place. */
void ring_folder_close(struct ring_folder *folder);
