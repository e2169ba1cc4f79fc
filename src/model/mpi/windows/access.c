#include "model/mpi/windows/access.h"

#include <stdlib.h>

void completion_release(struct completion *completion)
{
    if (completion && --completion->references == 0) {
        clock_release(completion->at.clock);
        free(completion);
    }
}

struct access access_retain(const struct access *access)
{
    clock_retain(access->start.clock);
    if (access->completion)
        access->completion->references++;
    return *access;
}

void access_release(struct access *access)
{
    clock_release(access->start.clock);
    completion_release(access->completion);
}
