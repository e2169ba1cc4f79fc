/* Sends the outboxes, and acts on the letters that have come. Whichever thread has a moment does it. */
#pragma once

#include "flow/runtime.h"

struct post *post_create(void);

/* The caller of these two holds the post's lock. The first returns true if anything came. The second tells
 * whether only the courier has exchanged letters for so long. */
bool post_exchange(struct worker *worker);
bool post_has_rested(const struct worker *courier, int64_t microseconds);

/* After the run, until the transport has let go of all that was sent. */
void post_finish(struct worker *worker);
