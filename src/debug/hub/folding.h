/* The items of many ranks as one answer, in the form that question.h describes. */
#pragma once

#include <jansson.h>

/* What one guest has replied, in that form. `limit` may be NULL. */
json_t *folding_of_reply(int rank, const json_t *reply, const json_t *limit);

/* Folds an array of such answers at once. */
json_t *folding_of_all(const json_t *answers);

/* Adds a set of ranks to the one that is a member of an object. */
void add_to_ranks(json_t *object, const char *key, const json_t *ranks);
void add_rank_to(json_t **ranks, int rank);
