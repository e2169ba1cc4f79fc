/* Weighs what the debug information says of one sighting.
 *
 * Any variable that may be the buffer acquits it by fitting. Only one that certainly is the buffer accuses.
 */
#pragma once

#include "analysis/correctness/variables/layout_match.h"
#include "model/mpi/buffer_notes.h"
#include "source/source_map.h"

struct buffer_verdict {
    bool is_mismatch;
    bool is_overrun;
    const struct variable *variable; /* NULL for a heap block that no known pointer names */
    bool is_pointer;                 /* the variable points to the buffer */
    struct overlay overlay;          /* these two are of a mismatch */
    struct disagreement disagreement;
    int64_t object_size; /* these two are of an overrun */
    int64_t anchor;
    const struct variable
        *unjudged; /* it does not suit the call, but only the missing source could accuse it */
};

struct buffer_verdict buffer_verdict_of(struct source_map *sources, const struct sighting *sighting);
