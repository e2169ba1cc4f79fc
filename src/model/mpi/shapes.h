/* Turns a shape's raw arguments into the operation that each of its calls starts. */
#pragma once

#include "model/mpi/world.h"

/* The one name of all operations that are not predefined: they may differ from rank to rank. */
extern const char USER_REDUCTION[];

/* Reads what follows the type of a NOTE_SHAPE. Returns false if it is malformed. */
bool shape_define(struct mpi_thread *thread, struct cursor *in);

/* Works it out from what the process's handles stand for now. */
void shape_plan(struct mpi_process *process, const struct mpi_shape *shape, struct operation *plan);

static inline bool shape_has(const struct mpi_shape *shape, enum mpi_field field)
{
    return shape->present & (1U << field);
}

/* 0 for a field that it lacks. */
static inline int64_t shape_field(const struct mpi_shape *shape, enum mpi_field field)
{
    return shape_has(shape, field) ? shape->values[shape->places[field]] : 0;
}

/* The field that names what the call acts on. */
enum mpi_field shape_subject(const struct mpi_shape *shape);
