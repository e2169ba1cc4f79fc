/* A set of ranks is a sorted vector of int. NULL is the empty set; arrfree() releases one. */
#pragma once

#include <stdbool.h>

void rank_set_add(int **set, int rank);
/* `others` is a set too. */
void rank_set_add_all(int **set, const int *others);
bool rank_set_has(const int *set, int rank);

/* "rank 3" or "ranks 0,2-63". The caller frees it. */
char *rank_set_describe(const int *set);
