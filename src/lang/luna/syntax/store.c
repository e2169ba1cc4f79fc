#include "lang/luna/syntax/store.h"

#include <stdalign.h>
#include <string.h>

#include "lang/luna/syntax/front_end.h"

enum {
    BLOCK_SIZE = 32 * 1024,
    ALIGNMENT = alignof(struct luna_expression),
};

struct luna_store {
    char **blocks;
    char *next;
    size_t room;
    void **vector_fields;
};

struct luna_program *luna_program_create(void)
{
    struct luna_program *program = NEW(struct luna_program);
    program->store = NEW(struct luna_store);
    return program;
}

void *luna_allocate(struct luna_program *program, size_t size)
{
    struct luna_store *store = program->store;
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > store->room) {
        store->room = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        store->next = allocate(1, store->room);
        arrput(store->blocks, store->next);
    }
    void *memory = store->next;
    store->next += size;
    store->room -= size;
    return memory;
}

char *luna_keep_bytes(struct luna_program *program, const char *bytes, size_t length)
{
    char *copy = luna_allocate(program, length + 1);
    if (length > 0)
        memcpy(copy, bytes, length);
    return copy;
}

void luna_adopt_vector(struct luna_program *program, void *field)
{
    arrput(program->store->vector_fields, field);
}

static void free_vector_in(void *field)
{
    char *vector = NULL;
    memcpy(&vector, field, sizeof vector);
    arrfree(vector);
    memcpy(field, &vector, sizeof vector);
}

void luna_program_free(struct luna_program *program)
{
    if (!program)
        return;
    struct luna_store *store = program->store;
    FOR_EACH (field, store->vector_fields)
        free_vector_in(*field);
    arrfree(store->vector_fields);
    FOR_EACH (block, store->blocks)
        free(*block);
    arrfree(store->blocks);
    free(store);
    free(program);
}
