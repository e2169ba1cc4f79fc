/* The ranks that run one graph together. */
#pragma once

#include "model/tasks/workers.h"

struct task_job {
    int size;
    const struct task_rank **ranks;  /* a vector of those that were recorded, in order of appearance */
    int *numbers;                    /* the same as a rank set */
    int *starting;                   /* a rank set of others, which are recorded but have not begun the run */
    const struct task_rank *program; /* the one that has told the most of the program */
};

/* A vector, which task_jobs_free() releases. */
struct task_job *task_jobs_of(const struct task_model *model);
void task_jobs_free(struct task_job *jobs);

/* The ending that the ranks agreed on. Returns false if none has got that far. */
bool task_job_ending(const struct task_job *job, enum task_ending *ending);

/* Whether every note that the rank will ever write is in hand. */
bool task_rank_has_told_all(const struct task_rank *rank);
bool task_job_has_told_all(const struct task_job *job);

/* The first rank that was seen to end while the run went on, or NULL. */
const struct task_rank *task_job_lost_rank(const struct task_job *job);

/* Whether every rank's record is whole, as far as it has got. */
bool task_job_is_recorded(const struct task_job *job);

/* Never NULL: what the log has not defined has no name and no site. */
const struct statement *task_job_statement(const struct task_job *job, int64_t id);
const struct declaration *task_job_declaration(const struct task_job *job, uint64_t id);
