/* Where the ranks of one or more MPI jobs are. Each node makes one, and they are folded into one. */
#pragma once

#include <sys/types.h>

#include "debug/stacks/stack_tree.h"

struct rank_home {
    int rank;
    pid_t pid;
    const char *host; /* one of the snapshot's */
};

struct missing_ranks {
    char *reason; /* follows "no stack from rank 3: " */
    int *ranks;
};

struct home_by_rank {
    int key;
    struct rank_home value;
};

/* One MPI_COMM_WORLD. */
struct job_stacks {
    char *key; /* the same on every node */
    char **programs;
    int size;
    bool uses_mpi; /* some rank has loaded an MPI library */
    struct stack_tree tree;
    struct stack_tree other_threads;
    int *busy;                  /* the ranks that were running in most samples */
    struct home_by_rank *homes; /* a hash map of every rank that was found */
    struct missing_ranks *missing;
};

struct silent_node {
    char *host;
    char *reason;
};

struct snapshot {
    int samples;
    uint64_t interval_ms;
    struct job_stacks *jobs;
    char **hosts; /* those that answered */
    char **leads; /* in a node's snapshot: other hosts with more of the job */
    struct silent_node *silent_nodes;
};

void snapshot_free(struct snapshot *snapshot);

/* Finds or adds a job. Valid until another is added. */
struct job_stacks *snapshot_job(struct snapshot *snapshot, const char *key);

void job_add_home(struct job_stacks *job, struct rank_home home);
void job_add_missing(struct job_stacks *job, int rank, const char *reason);

/* NULL if the rank was not found. */
const struct rank_home *job_home_of(const struct job_stacks *job, int rank);

/* Adds a node's snapshot, which has one host. Ranks that are known already, from a node with two names, count
 * once. */
void snapshot_fold(struct snapshot *snapshot, const struct snapshot *node);

/* Whether there is a job, and every rank of each was found. */
bool snapshot_is_complete(const struct snapshot *snapshot);

/* Call it once, after the last fold. It names the ranks that no node found, drops what is no MPI job beside
 * one that is, and puts everything in order. */
void snapshot_settle(struct snapshot *snapshot);
