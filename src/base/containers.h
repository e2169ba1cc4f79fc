/* Vectors (arr*) and hash maps (hm*, sh*) come from stb_ds. NULL is an empty container. */
#pragma once

#include <stdlib.h>

#include "base/memory.h"

#define STBDS_REALLOC(context, memory, size) reallocate(memory, size)
#define STBDS_FREE(context, memory) free(memory)
#include <stb_ds.h>

/* Points `item` at each element of a vector, which must not grow meanwhile. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): `item` is a declarator
#define FOR_EACH(item, vector) for (typeof(&*(vector)) item = (vector); item && item < (vector) + arrlen(vector); item++)

/* Empties a vector and keeps its storage. */
#define ARRAY_CLEAR(vector) ((vector) ? (void)(stbds_header(vector)->length = 0) : (void)0)
