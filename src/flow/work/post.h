/* Sends the outboxes, and acts on the letters that have come. Whichever thread has a moment does it. */
#pragma once

#include "flow/runtime.h"

struct post *post_create(void);

/* The caller holds the post's lock. Returns true if anything came. */
bool post_exchange(struct worker *worker);

/* After the run, until the transport has let go of all that was sent. */
void post_finish(struct worker *worker);
