/* The accesses to one member's window that a later one may still conflict with. */
#pragma once

#include "model/mpi/windows/hidden_order.h"
#include "model/mpi/windows/interval_tree.h"

enum {
    MAX_ACCESSES_PER_TARGET = 64 * 1024,
    MAX_ACCESSES = 8 * MAX_ACCESSES_PER_TARGET,
    MAX_COMPARISONS = 256, /* for one access */
    ERA_OF_LOCKS = 0
};

struct access_list {
    struct access *accesses; /* a vector, by their numbers in the tree */
    struct interval_tree tree;
    struct access newest; /* not yet in the tree, as the next one may extend it; no site if there is none */
};

/* A zeroed one is empty. */
struct access_set {
    uint64_t era; /* names an exposure epoch; accesses of different eras are never compared */
    struct access_list lists[ACCESS_CLASSES];
    struct access model_atomic; /* one that all of its atomics are like, unless they are mixed */
    bool has_mixed_atomics;
    size_t size;
    size_t size_before_pruning;
};

/* What the sets of one job share. */
struct race_search {
    const struct job *job;
    struct hidden_order *order;
    struct actor **actors; /* by rank; NULL until it has a window */
    struct fault_entry **faults;
    size_t accesses;
    bool was_cut_short;
};

/* Compares an access that is just starting with the others, and keeps a copy. `ranks` is a vector of all that
 * share the window. */
void access_set_add(struct access_set *set, struct race_search *search, const int *ranks, uint64_t era,
                    const struct access *access);

void access_set_free(struct access_set *set, struct race_search *search);
