#pragma once

#include <stdint.h>

enum {
    PAGE_BYTES = 4096 /* on x86-64 */
};

static inline uintptr_t page_start(uintptr_t address)
{
    return address - address % PAGE_BYTES;
}

/* The first boundary that is not below the address. */
static inline uintptr_t page_end(uintptr_t address)
{
    return page_start(address + PAGE_BYTES - 1);
}
