/* Turns the addresses of one stack into the frames that a user wants to see. */
#pragma once

#include "debug/stacks/stack_tree.h"
#include "source/source_map.h"

enum {
    MAX_ADDRESSES = 2000,
    /* Two threads and some remarks make one path in the tree. */
    MAX_FOLDED_FRAMES = MAX_TREE_DEPTH / 2 - 2
};

struct folded_stack {
    struct stack_frame *frames; /* a vector, outermost first */
    bool is_programs;           /* not that of a library's own or idle thread */
    bool is_of_team;            /* OpenMP has started the thread */
    bool is_in_mpi;
    bool is_in_openmp; /* in its run-time library, as at a barrier */
};

/* `addresses` is a vector, innermost first. The start of the process, what is inside MPI and the C library,
 * and the short calls of a running thread into such libraries are details, left out unless `keeps_details`.
 */
struct folded_stack fold_stack(struct source_map *sources, const struct code_address *addresses,
                               bool is_running, bool keeps_details);
void folded_stack_free(struct folded_stack *stack);

/* Whether it is the function that the compiler writes to call a Fortran program. Both may be NULL. */
bool function_starts_fortran(const char *function, const char *file);
