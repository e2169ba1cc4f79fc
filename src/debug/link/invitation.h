/* Asks the root of a running job to dial, through a file in its run directory. */
#pragma once

#include <stdint.h>

#include "debug/link/listener.h"

struct invitation {
    char *run_folder; /* NULL if there is no invitation */
    char *host;       /* the root's */
    uint64_t expiry_ms;
};

/* Fails at once for a job that is known to have ended. */
struct listener *invitation_leave(struct invitation *invitation, const char *run_folder, struct error *err);
void invitation_free(struct invitation *invitation);

/* Returns -1 if the root has not come in time. */
int invitation_check(const struct invitation *invitation, const struct listener *listener, struct error *err);
