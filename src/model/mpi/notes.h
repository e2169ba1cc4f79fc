#pragma once

#include "model/mpi/world.h"

/* Applies one of enum mpi_note. Returns false if it is malformed. */
bool mpi_note_apply(struct mpi_model *model, struct mpi_thread *thread, const struct note *note);
