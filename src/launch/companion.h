/* How the debugger, which lies above this layer, takes part in a run: one companion at the root, and one in
 * each far node's agent. Their owner's one thread calls them. */
#pragma once

#include "analysis/diagnosis.h"
#include "launch/nodes/fleet.h"
#include "log/run_folder.h"
#include "source/source_map.h"
#include "tree/branch.h"

/* What the root's companion may use. */
struct root_facilities {
    const struct run_folder *folder;
    struct fleet *fleet; /* with the root's agent and the live replay */
    struct journal *journal;
    struct source_map *sources;
    const struct policy *policy; /* the run's */
    /* Drains the rings and takes the far nodes' parcels. A companion that waits must call it every few
     * milliseconds. Returns false once the job has ended or is to be ended. */
    bool (*tend)(void *supervisor);
    /* Takes a look at all ranks and judges the run so far, without ending anything. The checks that need the
     * history are left out, and the policy is not applied. The caller frees it. */
    struct diagnosis *(*judge)(void *supervisor);
    void *supervisor;
};

struct root_companion {
    /* Before the job starts, so that it can keep the ranks at their beginning. Returns -1 to start nothing;
     * end() is then not called. The facilities last until end() returns. */
    int (*begin)(void *self, const struct root_facilities *facilities, struct error *err);
    /* Adds to a vector the descriptors that become readable when serve() has work. */
    void (*list_descriptors)(void *self, int **descriptors);
    /* At least every DRAIN_EVERY_MS. Returns false to have the job ended, as by an interrupt. */
    bool (*serve)(void *self);
    /* While it keeps ranks back, silence is no stall, and --timeout does not run. */
    bool (*is_steering)(void *self);
    /* For a proven hang, on each turn while it lasts. Returns true to keep the job alive. */
    bool (*keeps_hung_job)(void *self);
    /* After the report, which has had the policy applied. The diagnosis is NULL if there is none. Returns
     * the exit status, which it may change. */
    int (*end)(void *self, const struct diagnosis *diagnosis, int exit_status);
    void *self;
};

struct node_facilities {
    struct agent *agent;
    struct tree_branch *branch;
    /* Drains the rings and obeys the root. A companion that waits must call it every few milliseconds.
     * Returns false once the node's record has ended. */
    bool (*tend)(void *node);
    /* Sends the root all that the ranks have recorded so far. */
    void (*flush)(void *node);
    void *node;
};

struct node_companion {
    /* Before the node's first rank goes on. */
    void (*begin)(void *self, const struct node_facilities *facilities);
    void (*list_descriptors)(void *self, int **descriptors);
    void (*serve)(void *self);
    void (*end)(void *self);
    void *self;
};
