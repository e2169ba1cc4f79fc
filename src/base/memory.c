#include "base/memory.h"

#include <stdlib.h>

#include "base/error.h"

static void *checked(void *memory)
{
    if (!memory) {
        tell_user("out of memory");
        abort();
    }
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *reallocate(void *memory, size_t size)
{
    return checked(realloc(memory, size ? size : 1));
}
