/* Sets of ranks as users type them, 0,2-63, and as they travel, [[0, 0], [2, 63]]. In JSON they are sorted,
 * and neither touch nor overlap. Where a set is optional, NULL stands for all ranks. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

json_t *ranks_parse(const char *text, struct error *err);
json_t *ranks_range(int first, int last);
json_t *ranks_union(const json_t *first, const json_t *second);
json_t *ranks_without(const json_t *ranks, const json_t *removed);
bool ranks_have(const json_t *ranks, int rank);
size_t ranks_count(const json_t *ranks);
/* 0 if there is none. */
int ranks_first(const json_t *ranks);

/* "rank 3" or "ranks 0,2-63". The caller frees it. */
char *ranks_words(const json_t *ranks);
