#pragma once

#include <string.h>

/* As mempcpy(). For a size that it knows to be small, GCC would use `rep movs`, which is slow to start. */
static inline void *copy_few(void *to, const void *from, size_t size)
{
    __asm__("" : "+r"(size));
    return mempcpy(to, from, size);
}
