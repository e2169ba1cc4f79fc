#include "base/descriptors.h"

#include <poll.h>

#include "base/containers.h"

void await_descriptors(const int *descriptors, int milliseconds)
{
    struct pollfd *sources = NULL;
    FOR_EACH (descriptor, descriptors)
        arrput(sources, ((struct pollfd){*descriptor, POLLIN, 0}));
    poll(sources, arrlenu(sources), milliseconds);
    arrfree(sources);
}
