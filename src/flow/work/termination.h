/* Finds out, without a coordinator, that no rank can do anything more.
 *
 * A rank joins a wave, which is a sum over all ranks, when it is idle and has nothing to send. If two waves
 * in a row give the same sums, with as many messages received as sent, nothing happened between them and
 * nothing is under way. Then the run is over, unless a part of the graph was only held back.
 *
 * A paused rank joins no wave. A hang does not end the run while a debugger on any rank keeps fragments, or
 * has not agreed to that. All under the post's lock. */
#pragma once

#include "flow/runtime.h"

struct termination *termination_create(void);

/* For batches and bodies. One is received when all that it says has been done. */
void termination_count_sent(struct termination *termination);
void termination_count_received(struct termination *termination);

/* For what a debugger does that may let something run. It counts as a message that has been received. */
void termination_count_intervention(struct termination *termination);
/* The end of a pause is one. */
void termination_notice_pause(struct runtime *runtime);

void termination_describe_messages(const struct runtime *runtime, struct gate_activity *activity);

/* For an idle worker. */
void termination_consider(struct runtime *runtime);
void termination_end_wave(struct runtime *runtime);
