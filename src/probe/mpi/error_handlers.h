/* What the program has said about its errors. */
#pragma once

#include "probe/mpi/library.h"

/* Whether it has ever set a handler that lets a call return an error. */
extern _Atomic bool program_handles_errors;

/* Whether one of those was its own function, which may leave a call by an exception or a jump. */
extern _Atomic bool program_has_own_handler;

/* For a window that has just been made. The tables must not be held. */
void error_handlers_adopt_window(MPI_Win window);
