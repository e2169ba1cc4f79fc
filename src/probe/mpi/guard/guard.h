/* --guard: catches the instruction that touches a pending buffer.
 *
 * While no thread is inside MPI, the pages of pending buffers are closed: against any access for a receive,
 * and against writes for a send. An access faults, is judged by the type map, and is then let through for one
 * instruction. The library only ever sees open pages, and the program's memory never moves. */
#pragma once

#include "probe/call_frame.h"

/* Returns the handler itself unless the user has asked for the guard. For the process's first MPI call. */
call_handler *guard_wrap(call_handler *handler);
