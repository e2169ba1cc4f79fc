#pragma once

#include "analysis/case_file.h"

/* Says what was not recorded or not checked. `requested_ranks` is 0 unless Parlens chose the launcher. */
void describe_gaps(struct case_file *file, int requested_ranks);

/* Says how to get a better report, and which jobs each finding belongs to. It comes last, as it reads the
 * findings. */
void describe_hints(struct case_file *file);
