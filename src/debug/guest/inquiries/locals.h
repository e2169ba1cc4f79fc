/* The values that have names inside a computation at which the rank stands: its variables, and its inputs and
 * outputs by their parameters. */
#pragma once

#include "debug/guest/operation.h"

struct local {
    const char *word;
    struct gate_value value; /* a copy */
    bool is_cut;             /* the computation has gone on, and only the start of the block was kept */
};

/* It gets the computation as a COMPUTATION, and a vector of those locals that are among the names asked for.
 */
typedef void standing_visitor(void *context, json_t *computation, const struct local *locals);

/* For each that the operation "position" tells. `names` is a vector. */
void visit_standing(struct guest *guest, const struct pattern *const *names, standing_visitor *visit,
                    void *context);
