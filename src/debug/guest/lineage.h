/* Subtrees among the computations that exist already, found by the names of their ancestors. For the guest's
 * own thread, without the lock. */
#pragma once

#include "debug/guest/guest.h"

/* Applies the mark and drop rules that are in force, and were not among the earlier ones. */
void apply_new_rules(struct guest *guest, const struct rule_set *earlier);

bool ancestor_fits(struct guest *guest, const struct pattern *pattern,
                   const struct gate_computation *computation);
