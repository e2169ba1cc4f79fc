#pragma once

#include "model/mpi/world.h"

/* The call that the process made outside MPI's lifetime; its site is NULL if there was none. */
struct untimely_call untimely_call_of(const struct mpi_process *process);
