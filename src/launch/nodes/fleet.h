/* All the agents of a run as one: the root's own, and those of the far nodes. A node that does not answer in
 * time is left out of that look, and nothing can be proven of its ranks. */
#pragma once

#include "agent/agent.h"
#include "launch/nodes/far_node.h"
#include "launch/run_request.h"
#include "model/replay.h"

struct fleet {
    struct tree_settings settings;
    char *run_folder;
    struct tree_root *tree;
    struct agent *agent;
    const struct replay *replay;
    struct far_node *nodes;  /* a vector, by number from 1 */
    struct tree_node *links; /* a vector, as the tree last listed them */
    uint64_t listed_ms;
    struct current_look look;
    bool is_finished;
};

struct stack_wish {
    const struct process *process;
    pid_t *thread_ids; /* a vector */
};

/* Before the job starts. Puts into the environment what an agent on another node needs. */
struct fleet *fleet_create(const struct run_request *request, char *const *launch_command,
                           const char *run_folder, struct error *err);

/* It borrows both. */
void fleet_take_command(struct fleet *fleet, struct agent *agent, const struct replay *replay);

/* Lets the far agents go. Accepts NULL. */
void fleet_destroy(struct fleet *fleet);

/* These do for the whole run what agent.h says of their namesakes. */
void fleet_collect(struct fleet *fleet);
void fleet_look(struct fleet *fleet, uint64_t stall_ms);
void fleet_take_stacks(struct fleet *fleet, const struct stack_wish *wishes);
uint64_t fleet_single_out_pollers(struct fleet *fleet);
bool fleet_has_lapsed_poller(const struct fleet *fleet);

/* For how long none of the process's streams is known to have had an event. */
uint64_t fleet_quiet_ms(const struct fleet *fleet, const struct process *process);

/* Ends the record of those of a vector of ranks that are on far nodes. Returns whether that is all of them.
 */
bool fleet_stop_far_ranks(struct fleet *fleet, const struct process *const *ranks);

/* For when the command has ended: a silent node is then given up sooner. */
void fleet_expect_end(struct fleet *fleet);

/* Ends the far nodes' records. A node whose last events do not come is lost. */
void fleet_finish_far_nodes(struct fleet *fleet);

/* Has the far nodes end the processes whose record has ended. */
void fleet_dismiss(struct fleet *fleet);
void fleet_await_dismissal(struct fleet *fleet);
