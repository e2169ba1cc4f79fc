/* Keeps the table of handles in step with the calls that make and free them. */
#pragma once

#include "probe/mpi/handles.h"

/* Fills the table, and describes the datatypes and operations in the stream. It may be called again. */
void handles_add_predefined(struct call *call);

/* For a call that has returned. Inlined into each HOT recorder, it would be most of the probe's code. */
void handles_follow_call(struct call *call) __attribute__((noinline));

/* Asks the library. The tables must not be held. */
struct comm_facts comm_facts_of(MPI_Comm comm);

/* A new reference to the map that a constructor's arguments describe. The tables must be held. */
const struct type_map *type_map_of_constructor(const struct call *call, int64_t extent);
