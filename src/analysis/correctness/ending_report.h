#pragma once

#include "analysis/case_file.h"
#include "analysis/correctness/ending.h"

/* Adds the finding for processes that ended in the same way at the same place. `endings` is a vector. */
struct finding *report_ending(struct case_file *file, const struct ending *endings);

/* Where the report of this ending points. */
const struct site *ending_site(struct case_file *file, const struct ending *ending);
