/* The cycles at the roots of a hang. */
#pragma once

#include "model/tasks/hang.h"

/* The next step's fragment would write what this one waits for. */
struct cycle_step {
    const struct fragment *fragment;
    const struct missing_key *awaited;
    enum certainty certainty;
};

struct cycle {
    struct cycle_step *steps; /* a vector, from the earliest fragment on */
    enum certainty certainty; /* of its weakest step */
};

/* A vector with a short cycle, of the most certain steps, for each knot that waits behind no other. */
struct cycle *cycles_find(const struct hang *hang);
void cycles_free(struct cycle *cycles);
