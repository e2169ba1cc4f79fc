/* Samples the ranks on this node. */
#pragma once

#include "debug/stacks/snapshot.h"

/* That of stacks/question.h. */
struct question;

struct snapshot node_snapshot_take(const struct question *question);

/* Adds to each job one sample of the processes that are its `homes`. */
void snapshot_sample_once(const struct snapshot *snapshot);
