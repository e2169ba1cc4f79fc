/* The memory of a program. Nodes, strings and vectors live until the whole store goes. */
#pragma once

#include "base/containers.h"
#include "lang/luna/syntax/ast.h"

#define LUNA_NEW(program, type) ((type *)luna_allocate(program, sizeof(type)))

/* Appends to a vector that is a field of the program or of one of its nodes. */
#define LUNA_APPEND(program, vector, item)                 \
    do {                                                   \
        if (!(vector))                                     \
            luna_adopt_vector(program, (void *)&(vector)); \
        arrput(vector, item);                              \
    } while (0)

struct luna_program *luna_program_create(void);

/* Zeroed. */
void *luna_allocate(struct luna_program *program, size_t size) __attribute__((returns_nonnull));

/* A copy with a terminator. */
char *luna_keep_bytes(struct luna_program *program, const char *bytes, size_t length);

void luna_adopt_vector(struct luna_program *program, void *field);
