/* Finds out, without a coordinator, that no rank can do anything more.
 *
 * A rank joins a wave, which is a sum over all ranks, when it is idle and has nothing to send. If two waves
 * in a row give the same sums, with as many messages received as sent, nothing happened between them and
 * nothing is under way. Then the run is over, unless a part of the graph was only held back. All under the
 * post's lock. */
#pragma once

#include "flow/runtime.h"

struct termination *termination_create(void);

/* For batches and bodies. One is received when all that it says has been done. */
void termination_count_sent(struct termination *termination);
void termination_count_received(struct termination *termination);

/* For an idle worker. */
void termination_consider(struct runtime *runtime);
void termination_end_wave(struct runtime *runtime);
