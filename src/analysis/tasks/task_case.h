/* What the checks of one dataflow job work with. */
#pragma once

#include "analysis/case_file.h"
#include "model/tasks/evidence.h"

enum {
    /* Of one job. More would bury the first, which may well cure the others. */
    MOST_TASK_ERRORS = 3
};

struct task_case {
    struct case_file *file;
    const struct task_job *job;
    struct evidence *evidence;
    bool is_explained; /* a finding says why the job ended, so the deaths of its ranks follow from that */
};

/* A vector, which belongs to the file. The first call reads the evidence. */
struct task_case *task_cases(struct case_file *file);
void task_cases_free(struct task_case *cases);

/* NULL if the process is no rank of a dataflow job. */
struct task_case *task_case_of(struct case_file *file, const struct process *process);

/* Adds a finding that says why the job ended. */
struct finding *task_case_explain(struct task_case *task_case, enum finding_id id, const char *outcome);
