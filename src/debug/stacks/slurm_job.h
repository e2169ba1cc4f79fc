/* Asks Slurm's own commands about a job, and runs a command on its nodes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

struct slurm_job {
    char *id; /* the number in its SLURM_JOB_ID */
    uid_t user;
    char **nodes;
};

/* Finds a running job. `name` is as squeue takes it, such as 1234 or 1234_7. Unless `is_exact` says that it
 * is a SLURM_JOB_ID, the number of an array stands for all its tasks, and is refused. */
int slurm_job_find(struct slurm_job *job, const char *name, bool is_exact, uint64_t limit_ms,
                   struct error *err);
void slurm_job_free(struct slurm_job *job);

/* "JOB.STEP" for an srun on this host, with JOB as squeue takes it, or NULL. `job` may be NULL. The caller
 * frees it. */
char *slurm_step_of_srun(pid_t pid, const char *job, uint64_t limit_ms);

/* The words, as a vector, that start a command once on each of the nodes, beside the job's own steps. */
char **slurm_command_prefix(const char *job, char *const *nodes, uint64_t limit_ms);
