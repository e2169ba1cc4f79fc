/* Turns a shape's raw arguments into the operation that each of its calls starts. */
#pragma once

#include "model/mpi/world.h"

/* The one name of all operations that are not predefined: they may differ from rank to rank. */
extern const char USER_REDUCTION[];

/* Returns false if the note is malformed. */
bool shape_define(struct mpi_thread *thread, const struct note *note);

/* Works out `plan` from what the process's handles stand for now. */
void shape_plan(struct mpi_process *process, struct mpi_shape *shape);

static inline bool shape_has(const struct mpi_shape *shape, enum mpi_field field)
{
    return shape->present & (1U << field);
}

/* The field that names what the call acts on. */
enum mpi_field shape_subject(const struct mpi_shape *shape);
