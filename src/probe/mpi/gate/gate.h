/* The runtime's half of the debugger's gate (gate/gate.h), for MPI. A kind is a row of the table of
 * functions.
 *
 * A call is told in the order ABOUT_TO_RUN, COMPUTED for what it sends, USED for what it has received, and
 * FINISHED. The first two come before its entry is logged and the others after its return, so to the model a
 * thread that the debugger keeps is in the program's own code, and never part of a deadlock. */
#pragma once

#include "probe/mpi/call.h"

/* The hub's call for a debugger, and once the guest has come the gate's `is_armed`. */
extern const volatile uint8_t *_Atomic gate_bell;

/* Whether a call must go through gate_record(). */
static inline bool gate_is_ringing(void)
{
    return __builtin_expect(*atomic_load_explicit(&gate_bell, memory_order_relaxed), 0);
}

/* Once the recording has started. */
void gate_listen(void);

void gate_record(struct call *call, call_recorder *record) __attribute__((cold, noinline));

/* For the error handler that is about to end the job. */
void gate_tell_fatal_error(const char *description);
