/* The root's knowledge of which node has which guests, and of why a rank may be out of reach. */
#pragma once

#include <jansson.h>

#include "launch/nodes/fleet.h"

struct census_node {
    bool has_opened; /* it answers questions */
    char *trouble;   /* why it can have no guests, or NULL */
    json_t *guests;  /* their ranks, or NULL */
};

struct census {
    struct fleet *fleet;
    struct census_node *nodes; /* a vector, by the node's number */
    json_t *present;
    int size; /* 0 until a guest has come */
    struct rank_process {
        int key;
        uint32_t value;
    } * processes; /* the number in the log of each rank that has had a guest */
};

void census_free(struct census *census);

/* Valid until the next call. */
struct census_node *census_node(struct census *census, uint32_t number);

/* For each event. Returns false for one that is malformed, or is only for the census. */
bool census_take_event(struct census *census, uint32_t node, const json_t *event);

/* Whether a far node's link works. */
bool census_hears(const struct census *census, uint32_t node);

/* These do what job.h says of their namesakes. */
int census_size(const struct census *census);
const struct process *census_process(const struct census *census, int rank);
json_t *census_unreachable_ranks(const struct census *census);
char *census_silence_words(const struct census *census, const json_t *ranks);
