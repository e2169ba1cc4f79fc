/* What a crash has to do with the fragment that was running. */
#pragma once

#include "analysis/correctness/ending.h"
#include "analysis/tasks/task_case.h"

/* Lists the values that a failing fragment was given. */
void note_inputs(const struct task_case *task_case, struct finding *finding, const struct fragment *fragment);

/* Rewrites the finding on the ending of a rank that runs tasks, whose one location is the struck stack. */
void place_ending_in_fragment(const struct task_case *task_case, struct finding *finding,
                              const struct ending *ending);
