/* The layout of a C, C++ or Fortran type, apart from the debug information that it came from. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* The size of an array whose length is not a constant, and of a structure that ends in one. */
#define UNBOUNDED_SIZE (INT64_MAX / 4)

enum data_kind {
    DATA_OPAQUE, /* a union, a bit field, or anything else that may hold any type */
    DATA_VOID,
    DATA_BYTE, /* a character, or an integer of one byte */
    DATA_SIGNED,
    DATA_UNSIGNED,
    DATA_ENUMERATION,
    DATA_LOGICAL,
    DATA_REAL,
    DATA_COMPLEX,
    DATA_POINTER,
    DATA_ARRAY,
    DATA_STRUCTURE,
    DATA_KINDS
};

struct data_member {
    char *name; /* empty for a base class or an anonymous member */
    int64_t offset;
    const struct data_type *type;
};

struct data_type {
    enum data_kind kind;
    char *name; /* as the source declares it; printable */
    int64_t size;
    const struct data_type *element; /* of an array; its size is above zero */
    struct data_member *members;     /* a vector */
    size_t number;                   /* in its table, and above those of its parts */
};

/* Equal types are one object, which the table owns. A zeroed table is empty. */
struct data_types {
    struct {
        char *key;
        struct data_type *value;
    } * by_text;
};

/* Takes over the draft's names and members. */
const struct data_type *data_types_intern(struct data_types *types, struct data_type draft);
void data_types_clear(struct data_types *types);

/* A list in which each type stands at its number. */
json_t *data_types_to_json(const struct data_types *types);

/* Interns the types of such a list, and appends them to a vector. Returns false if the list is damaged. */
bool data_types_from_json(struct data_types *types, const json_t *list, const struct data_type ***loaded);

static inline bool data_type_is_compound(const struct data_type *type)
{
    return type->kind == DATA_ARRAY || type->kind == DATA_STRUCTURE;
}

/* The member that holds a byte of a structure, or NULL for padding. */
const struct data_member *data_type_member_at(const struct data_type *structure, int64_t offset);
