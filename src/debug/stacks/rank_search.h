/* Finds the selected ranks among this node's processes. */
#pragma once

#include "debug/stacks/process_table.h"
#include "debug/stacks/question.h"

struct found_rank {
    const struct process_entry *process;
    bool uses_mpi;
};

struct node_findings {
    struct found_rank *ranks; /* one process for each */
    /* Other hosts of the job: those that a launcher here has a remote shell to, and the launcher's own. */
    char **leads;
    const struct process_entry *remote_shell; /* one of those shells, or NULL */
};

/* The result borrows from `table`. */
struct node_findings rank_search(const struct process_entry *table, const struct rank_selection *selection);
void node_findings_free(struct node_findings *findings);
