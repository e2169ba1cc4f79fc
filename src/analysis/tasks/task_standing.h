/* What is known, and what is not, of dataflow jobs that no finding explains. */
#pragma once

#include "analysis/case_file.h"

/* Adds the fragments that were running when the run was cut short. */
void describe_task_standing(struct case_file *file);

void describe_task_gaps(struct case_file *file);
