/* Memory for millions of small records, in pieces that are all freed at the end. Once it has grown it asks
 * for huge pages, as misses in the TLB would otherwise cost more than the records' use. Any thread may call
 * it. */
#pragma once

#include "flow/graph/lock.h"

enum {
    ARENA_PIECE_SIZE = 8 * 1024
};

/* All zeros is an empty one. */
struct arena {
    struct lock lock;
    char **chunks; /* a vector */
    size_t pieces_left;
};

char *arena_take_piece(struct arena *arena);
void arena_free(struct arena *arena);
