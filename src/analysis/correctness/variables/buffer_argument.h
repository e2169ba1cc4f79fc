/* Where a buffer stands among the arguments of an MPI function. */
#pragma once

#include "log/mpi_buffer_events.h"

/* Counts from 0. It is -1 unless the function sends or receives messages, or is a collective with data. */
int buffer_argument_position(const char *function, enum buffer_purpose purpose);
