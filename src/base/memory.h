/* Allocation for the tool's own processes: it succeeds or the process aborts. Not for probes. */
#pragma once

#include <stddef.h>

#define NEW(type) ((type *)allocate(1, sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, size_t size) __attribute__((returns_nonnull));
