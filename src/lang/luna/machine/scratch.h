/* Memory for the run of one fragment. It lies on the stack, unless much is needed. */
#pragma once

#include <stdalign.h>
#include <stddef.h>

enum {
    SCRATCH_SIZE = 4096,
    SCRATCH_ALIGNMENT = 8
};

struct scratch {
    size_t used;
    struct scratch_extra *extras;
    alignas(SCRATCH_ALIGNMENT) char bytes[SCRATCH_SIZE];
};

struct scratch_mark {
    size_t used;
    struct scratch_extra *extras;
};

void *scratch_take_extra(struct scratch *scratch, size_t size) __attribute__((returns_nonnull));
void scratch_free_extras(struct scratch *scratch, const struct scratch_extra *kept);

/* Returns the mark that frees everything. */
static inline struct scratch_mark scratch_start(struct scratch *scratch)
{
    scratch->used = 0;
    scratch->extras = NULL;
    return (struct scratch_mark){0};
}

/* Not initialised. */
static inline void *scratch_take(struct scratch *scratch, size_t size)
{
    size = (size + SCRATCH_ALIGNMENT - 1) & ~(size_t)(SCRATCH_ALIGNMENT - 1);
    if (size > SCRATCH_SIZE - scratch->used)
        return scratch_take_extra(scratch, size);
    void *memory = scratch->bytes + scratch->used;
    scratch->used += size;
    return memory;
}

static inline struct scratch_mark scratch_mark(const struct scratch *scratch)
{
    return (struct scratch_mark){scratch->used, scratch->extras};
}

/* Frees what was taken since the mark. */
static inline void scratch_rewind(struct scratch *scratch, struct scratch_mark mark)
{
    scratch->used = mark.used;
    if (scratch->extras != mark.extras)
        scratch_free_extras(scratch, mark.extras);
}
