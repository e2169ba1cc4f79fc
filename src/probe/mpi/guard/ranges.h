/* The pages of the guarded buffers, and their protection. The caller holds the guard's lock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum page_kind {
    PAGES_SHARED, /* other data lies there too */
    PAGES_WHOLE,  /* filled by one buffer's data */
    PAGE_KINDS
};

/* Which shared pages may be closed. */
enum sharing {
    SHARING_NONE,
    SHARING_STACK,
    SHARING_ALL
};

/* Lists the pages of the watches, which must be open. Returns false if it had to leave some out. */
bool ranges_list(enum sharing sharing);

bool ranges_exist(enum page_kind kind);

/* PAGE_KINDS if the address is in no range. */
enum page_kind ranges_kind_at(uintptr_t address);

void ranges_close(enum page_kind kind);
void ranges_open(enum page_kind kind);

/* Stops guarding the whole pages around an address, which must be open. For a buffer that has been caught. */
void ranges_drop(uintptr_t address);
