/* An MPI datatype as a tree that is never expanded: a basic element, or blocks that each repeat a child.
 *
 * Probes build maps from the constructors' arguments, and the log carries them to the model. This file uses
 * libc alone. A map never changes once it is made, is shared by counting references, and may be used by any
 * thread. NULL is a map that is unknown. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_TYPE_DEPTH = 64,
    /* The log gives a larger level only as a sequence of elements, without their places. */
    MAX_LOGGED_BLOCKS = 4096,
    MAX_LOGGED_NODES = 1024,
    MAX_LOGGED_VALUES = 64 * 1024,
};

enum basic_type {
    BASIC_NONE,
#define BASIC(name, ...) BASIC_##name,
#include "log/mpi_types.def"
#undef BASIC
    BASIC_TYPE_LIMIT
};

enum basic_class {
    CLASS_CHARACTER,
    CLASS_SIGNED,
    CLASS_UNSIGNED,
    CLASS_REAL,
    CLASS_COMPLEX,
    CLASS_LOGICAL,
    CLASS_BYTE,
    CLASS_PACKED,
};

struct basic_facts {
    const char *name;
    enum basic_class class;
};

extern const struct basic_facts BASIC_TYPES[BASIC_TYPE_LIMIT];

/* `count` copies of a child, `stride` bytes apart. */
struct type_block {
    const struct type_map *child;
    int64_t offset;
    int64_t count;
    int64_t stride;
};

struct type_map {
    enum basic_type basic; /* BASIC_NONE if it is made of blocks */
    int64_t size;          /* the bytes of its data */
    int64_t elements;
    int64_t extent; /* from one item of this type to the next */
    int64_t low;    /* its data lies in [low, high) */
    int64_t high;
    const struct type_map *only_element; /* NULL unless all elements are of one basic type */
    bool is_dense;                       /* its data fills [low, high) in order, and exactly once */
    bool lacks_places;                   /* `low` and `high` are right, but the blocks' offsets are not */
    bool has_packed;
    unsigned depth;
    _Atomic unsigned references;
    uint64_t signature[2]; /* kept by type_signature.c */
    size_t block_count;    /* none of them is empty */
    struct type_block blocks[];
};

/* These return a new reference. It is NULL if a child is unknown, a count is negative, a size overflows, the
 * tree is deeper than MAX_TYPE_DEPTH or memory is short. */
const struct type_map *type_map_of_basic(enum basic_type basic, int64_t size);
const struct type_map *type_map_of_blocks(const struct type_block *blocks, size_t count, int64_t extent);

/* Both accept NULL. */
const struct type_map *type_map_retain(const struct type_map *map);
void type_map_release(const struct type_map *map);

/* Offsets from MPI_BOTTOM may wrap on the way to a sum that is in range. */
static inline int64_t offset_moved(int64_t offset, int64_t times, int64_t distance)
{
    return (int64_t)((uint64_t)offset + (uint64_t)times * (uint64_t)distance);
}

/* The least range that holds the data of `count` items. Returns false if there is no data, or on overflow. */
bool type_map_span(const struct type_map *map, int64_t count, int64_t *low, int64_t *high);

/* Bytes of data that follow one another. */
struct type_run {
    int64_t offset;
    int64_t length;
    const struct type_map *element; /* the basic type of them all, or NULL if they differ */
};

enum walk_grain {
    WALK_BYTES,    /* as few runs as possible */
    WALK_ELEMENTS, /* each run has an `element` */
};

/* Returns whether to go on. */
typedef bool type_run_visitor(const struct type_run *run, void *context);

/* Visits the data of `count` items in the order of the type map, which need not be that of the addresses. The
 * map must have its places, and the span must not overflow. Returns false if the visitor stopped it. */
bool type_map_walk(const struct type_map *map, int64_t count, enum walk_grain grain, type_run_visitor *visit,
                   void *context);
