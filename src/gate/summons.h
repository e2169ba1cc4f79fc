/* How the debugger gets into a process. A node's agent that is asked to debug puts two names into the ring
 * folder, and then sets the hub's `calls_for_debugger`. A runtime that sees this has the guest loaded. So a
 * job that nobody debugs has no thread of the guest, and a rank that is blocked in MPI joins when its call
 * returns.
 */
#pragma once

#include "gate/gate.h"

#define GUEST_LIBRARY_NAME "debugger" /* a symbolic link */
#define GUEST_SOCKET_NAME "debugger.socket"
#define GUEST_THREAD_NAME "parlens-guest"

/* Starts the guest's thread, and returns once the standing orders are in force, which may be a pause. Returns
 * false, with the gate untouched, if this process is not to be debugged. `process` is its number in the log.
 */
typedef bool guest_entry(struct gate *gate, const char *ring_folder, uint32_t process);
#define GUEST_ENTRY_NAME "parlens_guest_enter"
