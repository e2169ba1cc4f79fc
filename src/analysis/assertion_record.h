/* What came of `run --assert`. The events do not hold the values, so the run directory keeps the findings. */
#pragma once

#include "analysis/diagnosis.h"
#include "log/run_folder.h"

/* Stores its findings and gaps, in place of those stored before. */
int assertion_record_save(const struct diagnosis *assertions, const struct run_folder *folder,
                          struct error *err);

void assertion_record_merge(struct diagnosis *run, const struct run_folder *folder);
