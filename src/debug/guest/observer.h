/* The gate's observe(), on the runtime's threads. An event that no rule matches costs a few comparisons: no
 * lock, no allocation and no system call. */
#pragma once

#include "gate/gate.h"

enum gate_verdict guest_observe(struct gate *gate, const struct gate_event *event);
