/* The roots of a hang, with those that one mistake would explain taken together. */
#pragma once

#include "analysis/tasks/task_case.h"
#include "model/tasks/cycles.h"

/* In the order of their reports. */
enum hang_cause_kind {
    CAUSE_FREED,
    CAUSE_UNWRITTEN,
    CAUSE_CYCLE,
    CAUSE_UNKNOWN, /* the hang is certain, but not what became of these keys */
};

/* A key at the root, and the earliest fragment that waits for it. */
struct vain_read {
    const struct missing_key *key;
    const struct fragment *reader;
    const struct fragment *late_writer; /* might write it, but waits behind it; or NULL */
};

struct hang_cause {
    enum hang_cause_kind kind;
    const struct fragment *earliest;
    struct vain_read *reads;     /* a vector, in the program order of their readers; or else */
    const struct cycle **cycles; /* a vector of those that pass through the same statements, earliest first */
};

/* A vector, in the order of their reports. It borrows from both arguments. */
struct hang_cause *hang_causes_find(const struct hang *hang, const struct cycle *cycles);
void hang_causes_free(struct hang_cause *causes);

/* A vector of the nodes of the fragments that are part of the cause. */
int *hang_cause_nodes(const struct hang *hang, const struct hang_cause *cause);
