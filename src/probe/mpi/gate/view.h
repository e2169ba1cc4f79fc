/* An MPI call as the debugger sees it. A view holds all that it tells but the payload's bytes, so that any
 * thread may read it, without calling MPI. */
#pragma once

#include "gate/gate.h"
#include "probe/mpi/gate/frames.h"
#include "probe/mpi/gate/payload.h"
#include "probe/mpi/handles.h"

enum {
    MOST_VARIABLES = 20,
    UNKNOWN_RANK = -1
};

struct variable {
    const char *name;
    const char *text; /* NULL for a number */
    int64_t number;
};

struct call_view {
    struct gate_computation computation; /* first, so that a computation is its view */
    struct call_frames frames;
    size_t variable_count;
    struct variable variables[MOST_VARIABLES];
    char comm_name[MPI_MAX_OBJECT_NAME + 1];
    struct region data;
    int64_t data_size; /* or WHOLE_REGION */
};

/* On the call's own thread, which does not hold the tables. */
void view_open(struct call_view *view, struct call *call, enum gate_progress progress);

/* For a copy of another thread's call, which is inside the library. It leaves out what only that thread may
 * ask. */
void view_open_from_afar(struct call_view *view, const struct call *call, const struct call_frames *frames);

void view_close(struct call_view *view);

/* These add variables or replace them. The communicator is left out if it is no longer that one. */
void view_set_number(struct call_view *view, const char *name, int64_t number);
void view_set_comm(struct call_view *view, const struct handle *comm, unsigned ordinal);
void view_set_data(struct call_view *view, const struct region *data, int64_t size);

void view_visit_parts(const struct call_view *view, unsigned parts, gate_part_visitor *visit, void *context);

/* The rank in MPI_COMM_WORLD of a live communicator's peer, or UNKNOWN_RANK. It calls MPI. */
int world_rank_of(const struct handle *comm, int peer);
