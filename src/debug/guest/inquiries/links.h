/* A computation as a link in a chain of waits. It is a COMPUTATION with:
 *   "needs"      [{"name", "key"}...], the inputs that have not arrived
 *   "writes"     the same, of its outputs
 *   "may_write"  [{"key", "last", "is_open"}...]: what it or its descendants might write, whose indices lie
 *                between those of the key and those of `last`, and if it is open may be followed by more */
#pragma once

#include "debug/guest/operation.h"

json_t *describe_link(struct guest *guest, const struct gate_computation *computation);
