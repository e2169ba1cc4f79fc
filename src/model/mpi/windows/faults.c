#include "model/mpi/windows/faults.h"

#include "base/containers.h"
#include "base/rank_set.h"

enum {
    MAX_FAULTS = 1024
};

void faults_add(struct fault_entry **faults, const struct window_fault *fault)
{
    struct fault_key key = {fault->job, {fault->ends[0].site, fault->ends[1].site}, fault->kind};
    if (hmgeti(*faults, key) < 0) {
        if (hmlen(*faults) == MAX_FAULTS)
            return;
        hmput(*faults, key, *fault);
    }
    struct window_fault *known = &hmgetp(*faults, key)->value;
    known->count++;
    for (size_t end = 0; end < COUNT_OF(known->ends); end++)
        rank_set_add(&known->ranks[end], fault->ends[end].rank);
}

void faults_free(struct fault_entry *faults)
{
    for (ptrdiff_t i = 0; i < hmlen(faults); i++) {
        arrfree(faults[i].value.ranks[0]);
        arrfree(faults[i].value.ranks[1]);
    }
    hmfree(faults);
}
