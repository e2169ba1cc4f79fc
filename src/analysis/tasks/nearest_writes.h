/* What was written that is like a key which was not. */
#pragma once

#include "analysis/tasks/task_case.h"

/* Adds a note, and the statement that wrote the nearest key. Returns the remedy that the miss suggests. */
const char *describe_nearest_writes(const struct task_case *task_case, struct finding *finding,
                                    const struct data_key *missing);
