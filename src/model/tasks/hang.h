/* The wait-for graph of a hung job.
 *
 * A waiting fragment needs all of its missing keys, and a key needs any fragment that would or might write
 * it. Keys that nothing can supply are causes. They count as released, so what stays unreleased is a knot
 * that would hang even with them, and all that waits behind it. */
#pragma once

#include "model/tasks/evidence.h"
#include "model/wait_graph.h"

enum absence {
    ABSENT_UNWRITTEN,   /* and no waiting fragment might write it */
    ABSENT_FREED,       /* it was written */
    ABSENT_UNDELIVERED, /* it is stored, but its reader never got it */
    ABSENT_PROMISED,    /* it is an output of a waiting fragment */
    ABSENT_FORESEEN,    /* a waiting fragment, or what that unfolds into, might write it */
};

/* Of the claim that a fragment writes a key. */
enum certainty {
    CERTAIN,      /* it names that very key */
    WITHIN_RANGE, /* each index is known to lie in a range that is bounded on some side */
    VAGUE,
};

struct missing_key {
    struct data_key key;
    enum absence absence;
    const struct key_run *run;               /* that it is stored or freed in, or NULL */
    const struct fragment_key *const *reads; /* by the fragments that wait for it */
    size_t read_count;
};

/* The graph's nodes are the evidence's fragments, then the keys, then sets of keys that may be written. */
struct hang {
    const struct evidence *evidence;
    struct wait_graph *graph;
    struct missing_key *keys; /* vectors; this one is in the order of key_compare() */
    const struct fragment_key **reads;
    enum certainty *sets;
};

/* The evidence must outlast the result. */
struct hang *hang_create(const struct task_job *job, const struct evidence *evidence);
void hang_destroy(struct hang *hang);

int hang_node_count(const struct hang *hang);
int hang_node_of_key(const struct hang *hang, const struct missing_key *key);

/* These return NULL if the node is something else. */
const struct fragment *hang_fragment_at(const struct hang *hang, int node);
const struct missing_key *hang_key_at(const struct hang *hang, int node);

/* Of a wait that passes through the node. */
enum certainty hang_certainty_at(const struct hang *hang, int node);

/* For each node, whether it is one of the vector's or waits for one, however indirectly. The caller frees it.
 */
bool *hang_mark_waiters(const struct hang *hang, const int *nodes);
