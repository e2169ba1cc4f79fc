/* What the program's handles stand for. The caller holds the tables (call_hold_tables).
 *
 * A handle that is not here is unknown, not invalid: a library may have predefined ones of its own. A freed
 * one stays until its value is handed out again, so a pointer to an entry is valid for ever. */
#pragma once

#include "log/type_map.h"
#include "probe/mpi/call.h"

enum handle_kind {
    HANDLE_COMM,
    HANDLE_DATATYPE,
    HANDLE_OPERATION,
    HANDLE_GROUP,
    HANDLE_WINDOW,
    HANDLE_FILE,
    HANDLE_INFO,
    HANDLE_KINDS
};

struct comm_facts {
    int rank;
    int size;
    int peers; /* the size of the remote group in an intercommunicator, else `size` */
    bool is_inter;
    int topology;   /* as MPI_Topo_test says */
    int dimensions; /* of a Cartesian one */
    int source_count;
    int destination_count;
    int *neighbours;    /* the sources, then the destinations */
    const int *lengths; /* of a Cartesian one's dimensions; these two share the memory of `neighbours` */
    const int *periods;
};

struct file_facts {
    int access_mode;
    const char *split_begun_by; /* the function, while a split collective awaits its end; else NULL */
    struct mark split_begun_at;
    bool is_misused; /* that has been reported */
};

struct handle {
    enum handle_kind kind;
    uint64_t bits;
    unsigned references; /* 0 once it is freed; a library hands out some objects many times */
    const char *name;    /* of a predefined one, else NULL */
    bool is_borrowed;    /* the program need not free it */
    struct mark made_at;
    const char *made_by; /* the function; NULL for a predefined one */
    struct mark freed_at;
    unsigned ordinal; /* among the communicators that this process has made, from 1 */

    struct comm_facts comm; /* a window and a file have that of their communicator, without neighbours */
    int group_size;
    const struct type_map *map; /* of a datatype; NULL if unknown */
    bool is_committed;
    struct file_facts file;
    struct holder *holders; /* see origins.h */
    void *state; /* for the checks of its kind: zero when it is made, and passed to free() afterwards */
    struct handle *next_in_bucket;
};

/* Grows whenever a handle that was valid may have ceased to be. Never 0. */
extern _Atomic uint64_t handles_epoch;

/* The value of MPI_TAG_UB; INT_MAX while it is unknown. */
extern int largest_tag;

/* NULL if it is unknown. */
struct handle *handle_find(enum handle_kind kind, uint64_t bits);

/* The handle in one of the call's arguments; NULL if it has no such argument, or an unknown or freed one. */
struct handle *call_live_handle(const struct call *call, enum handle_kind kind, unsigned role);

/* A call's argument, or a variable's contents, as the bits of a handle. */
uint64_t handle_bits_of_word(enum handle_kind kind, uintptr_t word);
uint64_t handle_bits_at(enum handle_kind kind, const void *variables, size_t index);

/* Counts one more reference, and returns the entry. The entry is blank if there was none, and NULL if the
 * table is full. A predefined one is not counted. */
struct handle *handle_add(enum handle_kind kind, uint64_t bits);
void handle_release(struct handle *handle, struct mark where);

/* Goes through all entries, freed ones too. Start with NULL. */
struct handle *handle_next(const struct handle *handle);
