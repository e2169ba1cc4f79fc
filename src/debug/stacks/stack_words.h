/* The sentences that all views of the stacks share. The caller frees each. */
#pragma once

#include "debug/stacks/groups.h"

/* "ranks 0-16,18-63", cut short and with their number where the list is long. */
char *words_for_ranks(const int *ranks);

/* "compute() at solve.c:88", "MPI_Barrier", "solve() in app+0x11d4" or "(stopped by a signal)". */
char *words_for_frame(const struct stack_frame *frame);

/* The innermost node on the way to `node` that tells a user where that is: their own code if there is any. */
size_t telling_node(const struct stack_tree *tree, size_t node);

/* "in MPI_Allreduce at solve.c:121" or "in compute() at solve.c:88". */
char *words_for_place(const struct stack_tree *tree, size_t node);

/* "Rank 17 is alone: it sleeps in ..." for an outlier, or "Ranks 0-31 wait in ...". No full stop. */
char *words_for_group(const struct job_stacks *job, const struct rank_group *group);

/* The one sentence to read first. */
char *words_for_verdict(const struct job_stacks *job, const struct grouping *grouping);

/* A vector of sentences on the nodes that did not answer, and on the job's ranks without a stack. */
char **words_for_silent_nodes(const struct snapshot *snapshot);
char **words_for_missing(const struct job_stacks *job);
