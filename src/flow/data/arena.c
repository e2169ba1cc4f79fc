#include "flow/data/arena.h"

#include <sys/mman.h>

#include "base/containers.h"
#include "parlens/flow.h"

enum {
    HUGE_PAGE_SIZE = 2 * 1024 * 1024,
    PIECES_PER_CHUNK = HUGE_PAGE_SIZE / ARENA_PIECE_SIZE
};

static void add_chunk(struct arena *arena)
{
    char *chunk = aligned_alloc(HUGE_PAGE_SIZE, HUGE_PAGE_SIZE);
    if (!chunk)
        parlens_flow_fail("there is no memory for more data fragments");
    if (arena->chunks)
        madvise(chunk, HUGE_PAGE_SIZE, MADV_HUGEPAGE);
    arrput(arena->chunks, chunk);
    arena->pieces_left = PIECES_PER_CHUNK;
}

char *arena_take_piece(struct arena *arena)
{
    lock_take(&arena->lock);
    if (arena->pieces_left == 0)
        add_chunk(arena);
    char *piece = arrlast(arena->chunks) + (PIECES_PER_CHUNK - arena->pieces_left--) * ARENA_PIECE_SIZE;
    lock_release(&arena->lock);
    return piece;
}

void arena_free(struct arena *arena)
{
    FOR_EACH (chunk, arena->chunks)
        free(*chunk);
    arrfree(arena->chunks);
}
