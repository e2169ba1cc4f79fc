#include "lang/luna/machine/scratch.h"

#include <stdlib.h>

#include "base/memory.h"

struct scratch_extra {
    struct scratch_extra *older;
    alignas(SCRATCH_ALIGNMENT) char bytes[];
};

void *scratch_take_extra(struct scratch *scratch, size_t size)
{
    struct scratch_extra *extra = reallocate(NULL, sizeof *extra + size);
    extra->older = scratch->extras;
    scratch->extras = extra;
    return extra->bytes;
}

void scratch_free_extras(struct scratch *scratch, const struct scratch_extra *kept)
{
    while (scratch->extras != kept) {
        struct scratch_extra *extra = scratch->extras;
        scratch->extras = extra->older;
        free(extra);
    }
}
