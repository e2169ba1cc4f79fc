#pragma once

#include "analysis/diagnosis.h"
#include "base/error.h"

/* The diagnosis of a run directory: the stored one, unless it is missing or damaged or `reanalyses` is set.
 * Rings that a dead agent left on this machine are first added to the run. Damage is told to the user once.
 */
struct diagnosis *stored_run_diagnosis(const char *path, bool reanalyses, struct error *err);
