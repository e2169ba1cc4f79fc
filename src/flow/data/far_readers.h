/* The fragments that have asked another rank for an input. Nothing else on this rank points to them, and the
 * evidence of a hang must list them. */
#pragma once

#include "flow/graph/fragment.h"

struct far_readers {
    struct lock lock;
    struct fragment *first;
};

static inline void far_readers_add(struct far_readers *readers, struct fragment *fragment)
{
    fragment->awaits_other_rank = true;
    lock_take(&readers->lock);
    fragment_link(&readers->first, fragment);
    lock_release(&readers->lock);
}

static inline void far_readers_remove(struct far_readers *readers, struct fragment *fragment)
{
    lock_take(&readers->lock);
    fragment_unlink(&readers->first, fragment);
    lock_release(&readers->lock);
    fragment->awaits_other_rank = false;
}
