/* Writes one rank's stream as its probe would: each site and shape is defined once, and then named by its id.
 */
#pragma once

#include "log/mpi_events.h"
#include "log/note.h"
#include "log/type_map.h"

#define FIELD(field, value) field, varint_from_signed(value)

/* Addresses, as in Open MPI, since they take more room than MPICH's numbers. */
enum {
    WORLD_HANDLE = 0x7f3a10000100,
    SELF_HANDLE,
    ROW_HANDLE,
    COLUMN_HANDLE,
    HALF_HANDLE,
    WINDOW_HANDLE,
    SUM_HANDLE, /* the other operations follow */
    FIRST_DATATYPE_HANDLE = 0x7f3a10000200,
    DOUBLE_HANDLE = FIRST_DATATYPE_HANDLE + BASIC_DOUBLE
};

struct call_site {
    const char *function; /* NULL for a line that makes no call */
    enum mpi_kind kind;
    unsigned traits;
    uint64_t line; /* in the imagined source file; no two sites share one */
};

struct imagined_rank {
    int rank;
    int size;
    uint8_t *lanes[LANE_COUNT]; /* vectors: what the agent has not yet drained */
    uint64_t drained[LANE_COUNT];
    uint64_t entries;
    const struct call_site **sites; /* a vector, by id */
    struct {
        uint64_t key;
        uint64_t value;
    } * shapes; /* ids, by the hash of the definition */
};

/* Goes as far as the return of MPI_Init. */
void rank_start(struct imagined_rank *rank, int number, int size);
void rank_free(struct imagined_rank *rank);

void rank_note(struct imagined_rank *rank, unsigned type, const uint64_t *values, size_t count);

/* Returns its id. */
uint64_t rank_define_site(struct imagined_rank *rank, const struct call_site *site);

void rank_enter(struct imagined_rank *rank, const struct call_site *site, const uint64_t *fields,
                size_t count);
void rank_return(struct imagined_rank *rank);

/* Appends a note to a vector. */
void bytes_add_note(uint8_t **bytes, unsigned type, const uint64_t *values, size_t count, const char *text);
