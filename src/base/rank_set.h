/* A set of ranks is a sorted vector of int. NULL is the empty set; arrfree() releases one. */
#pragma once

#include <stdbool.h>

void rank_set_add(int **set, int rank);
/* `others` is a set too. */
void rank_set_add_all(int **set, const int *others);
bool rank_set_has(const int *set, int rank);
bool rank_set_includes(const int *set, const int *others);

/* Adding many ranks out of order would be quadratic. Gather them in any order, and settle that into a set. */
void ranks_gather(int **ranks, const int *more);
void ranks_settle(int **ranks);

/* "rank 3" or "ranks 0,2-63". The caller frees it. */
char *rank_set_describe(const int *set);
