/* A vector of fragments, kept as a heap with the earliest in program order on top. */
#pragma once

#include "flow/graph/fragment.h"

void fragment_heap_push(struct fragment ***heap, struct fragment *fragment);

/* NULL if it is empty. */
struct fragment *fragment_heap_pop(struct fragment **heap);
