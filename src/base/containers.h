/* Vectors (arr*) and hash maps (hm*, sh*) come from stb_ds. NULL is an empty container. */
#pragma once

#include <stdlib.h>

#include "base/memory.h"

#define STBDS_REALLOC(context, memory, size) reallocate(memory, size)
#define STBDS_FREE(context, memory) free(memory)
#include <stb_ds.h>

/* Points `item` at each element of a vector, which must not grow meanwhile. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator
#define FOR_EACH(item, vector)                                                               \
    for (typeof(&*(vector)) item = (vector), item##_end = item ? item + arrlen(item) : NULL; \
         item != item##_end; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* Empties a vector and keeps its storage. */
#define ARRAY_CLEAR(vector) ((vector) ? (void)(stbds_header(vector)->length = 0) : (void)0)
