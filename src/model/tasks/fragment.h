/* A computation fragment, named by the chain of its ancestors. */
#pragma once

#include "model/tasks/workers.h"

/* With NO_STATEMENT, `counter` steps are left out. */
struct trail_step {
    int32_t statement;
    int32_t counter;
};

struct fragment {
    const struct trail_step *trail; /* outermost first; it ends with the fragment's own step */
    uint32_t depth;
    enum fragment_state state;
    bool is_entry;               /* it is known from its entry, not from a note, so its state means nothing */
    const struct worker *worker; /* whose stream tells of it */
};

int fragment_statement(const struct fragment *fragment);
int fragment_rank(const struct fragment *fragment);

/* Whether its counters and ancestors are unknown. */
bool fragment_is_known_by_statement(const struct fragment *fragment);

/* Its steps, with those that are left out. */
int64_t fragment_full_depth(const struct fragment *fragment);

/* By program order, which no placement changes. */
int fragment_compare(const struct fragment *first, const struct fragment *second);

/* All precede NULL. */
bool fragment_precedes(const struct fragment *first, const struct fragment *second);
