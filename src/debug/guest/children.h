/* What the computation on this thread has created so far, for the rules that list children. */
#pragma once

#include "debug/guest/rules.h"

/* At GATE_CREATED, while the child's marks are still its parent's. */
void children_note(struct gate *gate, const struct rule_set *rules, const struct gate_computation *child);

/* Adds "children" and "more_children" to an event. */
void children_describe(const struct rule_set *rules, json_t *event);

/* When the computation is over. */
void children_forget(void);
