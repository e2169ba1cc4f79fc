/* A vector of fragments, kept as a heap with the one that goes before all others on top. */
#pragma once

#include "flow/graph/fragment.h"

typedef bool fragment_order(const struct fragment *first, const struct fragment *second);

void fragment_heap_push(struct fragment ***heap, struct fragment *fragment, fragment_order *goes_before);

/* NULL if it is empty. */
struct fragment *fragment_heap_pop(struct fragment **heap, fragment_order *goes_before);
