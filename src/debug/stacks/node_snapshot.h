/* Samples the ranks on this node. */
#pragma once

#include "debug/stacks/question.h"
#include "debug/stacks/snapshot.h"

struct snapshot node_snapshot_take(const struct question *question);
