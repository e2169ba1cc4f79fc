/* What the guard must know and arrange in the rest of the process, so that closed pages harm nobody. */
#pragma once

#include <signal.h>

#include "probe/mpi/guard/ranges.h"

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* Before MPI starts. Another rank must not copy straight from or to this one's pages, which may be closed. */
void surroundings_stop_single_copy(void);

/* Around a call that starts MPI: the threads that appear are the library's. */
void surroundings_before_start(void);
void surroundings_after_start(void);

/* Whether the calling thread could take the guard's signals. */
bool surroundings_allow_signals(void);

/* Puts a handler in front for SIGSEGV, SIGTRAP and SIGSYS, or takes it away. */
void surroundings_take_signals(signal_handler *handler);
void surroundings_return_signals(signal_handler *handler);

/* Gives a signal back to its former handler. No page may be closed. */
void surroundings_pass_signal(int number, const siginfo_t *info);

/* Which pages may be closed on other data. A system call fails on a closed page, so the answer is "none"
 * unless the calling thread is the program's only one and its system calls can be trapped. The signals must
 * have been taken. */
enum sharing surroundings_allow_sharing(void);

/* Lets the program's own signal handlers run on the alternate stack, and take the guard's signals. */
void surroundings_adapt_handlers(void);

/* While this is on, each system call of the calling thread raises SIGSYS in its place. */
void surroundings_trap_system_calls(bool is_on);
