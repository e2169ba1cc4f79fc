/* Each fills in the finding on one kind of cause. */
#pragma once

#include "analysis/tasks/hang_causes.h"

typedef void hang_report(const struct task_case *task_case, struct finding *finding,
                         const struct hang_cause *cause);

hang_report describe_freed_reads;
hang_report describe_unwritten_reads;
hang_report describe_unknown_reads;
hang_report describe_cycles;
