/* Holds the threads that call MPI to the level that the library provides. A process is reported once. */
#pragma once

#include "probe/mpi/call.h"

/* For the call that has initialised MPI. Its thread is the main one. */
void thread_level_set(struct call *call, int provided);

/* For each call of a process with several calling threads. */
void check_thread_level(struct call *call);

/* For MPI_Finalize, before the library is called. */
void check_finalizing_thread(struct call *call);
