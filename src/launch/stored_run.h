#pragma once

#include "analysis/policy.h"
#include "base/error.h"

/* The diagnosis of a run directory: the stored one, unless it is missing or damaged or `reanalyses` is set.
 * Rings that a dead agent left on this machine are first added to the run. Damage is told to the user once.
 * The run's own policy is applied, with the suppressions of `other_rules` in place of its own unless that is
 * NULL. */
struct diagnosis *stored_run_diagnosis(const char *path, bool reanalyses, const struct policy *other_rules,
                                       struct error *err);
