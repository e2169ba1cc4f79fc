/* What the user named: a process or a Slurm job, and the ranks that this stands for. */
#pragma once

#include "base/error.h"
#include "debug/stacks/question.h"
#include "debug/stacks/slurm_job.h"

/* A bare number may be either. */
struct target_name {
    pid_t pid;        /* 0 if it cannot be a process */
    char *slurm_job;  /* NULL if it cannot be a job */
    char *slurm_step; /* NULL for all */
};

/* Takes N, pid:N, and JOB[_TASK|+PART][.STEP] with or without "job:". False for anything else. */
bool target_name_parse(struct target_name *name, const char *text);
void target_name_free(struct target_name *name);

struct target {
    char *title; /* "process 4242" or "Slurm job 1234.0" */
    struct rank_selection selection;
    char **slurm_jobs;      /* the ids of the jobs on whose nodes a process's ranks may be */
    struct slurm_job named; /* the job that the user named, if any */
};

/* A bare number is a process if that is part of one of the user's MPI jobs or stands above one. */
int target_find(struct target *target, const struct target_name *name, uint64_t limit_ms, struct error *err);
void target_free(struct target *target);
