/* The data that a call sends and receives on this rank, with the arguments that the standard ignores here
 * told apart from those that count. The caller holds the tables. */
#pragma once

#include "probe/mpi/handles.h"

enum side_index {
    SIDE_SEND,
    SIDE_RECEIVE,
    SIDE_COUNT
};

enum {
    NO_ROLE = ROLE_LIMIT
};

/* A side names the roles of its arguments. One that has no count or datatype of its own, as in a reduction,
 * borrows the other side's. */
struct side {
    bool has_data;    /* its counts and datatypes count, and so does its buffer unless that is in place */
    bool is_in_place; /* MPI_IN_PLACE is given where it is allowed; then `has_data` is false */
    bool is_split;    /* it has a block for each peer */
    int blocks;
    const int *neighbours; /* by block, in a neighbourhood collective; else NULL */
    unsigned buffer;       /* each may be NO_ROLE */
    unsigned count;
    unsigned counts;
    unsigned offsets;
    unsigned datatype;
    unsigned datatypes;
};

struct sides {
    const struct comm_facts *comm; /* of its communicator, window or file; NULL if there is none or unknown */
    struct side side[SIDE_COUNT];
};

/* Reads no memory of the program's. Where the communicator or the root is unknown or invalid, a collective's
 * sides have no data. */
struct sides sides_of_call(const struct call *call);

/* These read the call's arrays. */
int64_t side_count(const struct call *call, const struct side *side, size_t block);
uint64_t side_datatype(const struct call *call, const struct side *side, size_t block);

/* Memory that MPI reads or writes for a call. */
struct buffer_use {
    uintptr_t address;          /* from which the map's offsets count; 0 for MPI_BOTTOM */
    const struct type_map *map; /* known, with a span that does not overflow; borrowed from the handle */
    int64_t count;              /* above zero */
    uintptr_t low;              /* its data lies in [low, high) */
    uintptr_t high;
    const struct handle *datatype;
    unsigned role; /* of the buffer argument, which lies before `address` in a v or w collective */
    bool is_written;
};

struct buffer_list {
    struct buffer_use *uses;
    size_t count;
};

/* How many uses the call may have. */
size_t buffer_list_bound(const struct sides *sides);

/* Appends to a list with that much room. Blocks that are empty, of an unknown datatype or for MPI_PROC_NULL
 * are left out. The call's arrays must be readable. */
void buffer_list_fill(struct buffer_list *list, const struct call *call, const struct sides *sides);

/* Logs what a collective's shape does not hold: its arrays and its neighbours. */
void sides_note(struct call *call, const struct sides *sides);
