/* What a check works with: the replayed run, the diagnosis so far, and the means to name places and things.
 */
#pragma once

#include "analysis/diagnosis.h"
#include "model/replay.h"
#include "model/tasks/jobs.h"
#include "source/source_map.h"

struct case_file {
    const struct run *run;
    const struct mpi_model *mpi;
    const struct mpi_model
        *past; /* the history's replay, with its jobs in the same order; NULL if there is none */
    struct task_job *task_jobs;   /* a vector */
    struct task_case *task_cases; /* see task_cases() */
    struct source_map *sources;
    struct diagnosis *diagnosis;
    bool has_several_jobs;
    bool is_live;                 /* the job is still running */
    bool calls_may_return;        /* those that are open: nothing has stopped the job */
    const char *outcome;          /* set by the check that finds what ended the run */
    const struct job **explained; /* a vector: jobs whose later troubles follow from an error already found */
    struct {
        const struct process *key;
        bool value;
    } * overwritten;   /* MPI wrote past a buffer there, so they may die anywhere */
    size_t *aliasings; /* a vector: the findings that are about one memory given for two buffers of a call */
    char **phrases;
    struct {
        const struct site *key;
        struct location *value;
    } * places;
};

struct case_file case_file_open(const struct replay *replay, struct source_map *sources);

/* Returns the diagnosis, which the caller then owns. */
struct diagnosis *case_file_close(struct case_file *file);

/* These take a job of either replay. */
void case_explain(struct case_file *file, const struct job *job);
bool case_is_explained(const struct case_file *file, const struct job *job);

/* A string that lasts until the case is closed, for building sentences. */
const char *phrase(struct case_file *file, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *phrase_keep(struct case_file *file, char *owned);
const char *phrase_ranks(struct case_file *file, const int *ranks);

/* Picks the verb's form: for_ranks(ranks, "waits", "wait"). */
const char *for_ranks(const int *ranks, const char *one, const char *several);
