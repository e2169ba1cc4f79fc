/* What the ranks of an imagined job do. */
#pragma once

#include "imagined_rank.h"

struct pattern {
    const char *name;
    void (*set_up)(struct imagined_rank *rank); /* may be NULL */
    void (*step)(struct imagined_rank *rank, int step);
};

enum job_fate {
    FATE_FINISHES,
    FATE_HANGS,  /* and is ended after a look */
    FATE_CRASHES /* and the launcher kills the rest */
};

struct finale {
    const char *name;
    void (*play)(struct imagined_rank *rank);
    enum job_fate fate;
};

/* Each ends with a row that has no name. */
extern const struct pattern PATTERNS[];
extern const struct finale FINALES[];

/* These return NULL if there is none. */
const struct pattern *pattern_named(const char *name);
const struct finale *finale_named(const char *name);

/* The rank that is to blame, where only one is. */
int stray_rank(int size);

/* A number from 0 to below `count`, a different one for each `index`, in an order that `seed` picks. */
int shuffled(int index, int count, int seed);
