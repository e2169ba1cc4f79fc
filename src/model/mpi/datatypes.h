/* The datatypes of a run. Equal ones are one object, across all processes, and last as long as the model. */
#pragma once

#include "model/mpi/world.h"

/* For a NOTE_DATATYPE, whose map is the thread's last ARRAY_TYPE_MAP. */
void datatype_define(struct mpi_model *model, struct mpi_thread *thread, const struct note *note);

/* NULL if the handle is unknown. */
static inline const struct datatype *datatype_of(const struct mpi_process *process, uint64_t handle)
{
    return handle_map_get(&process->datatypes, handle);
}

void datatypes_destroy(struct mpi_model *model);
