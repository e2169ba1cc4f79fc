/* The parts that the JSON view and a node's answer have in common. */
#pragma once

#include <jansson.h>

#include "debug/stacks/snapshot.h"

json_t *json_from_frame(const struct stack_frame *frame);
json_t *json_from_missing(const struct missing_ranks *missing);
