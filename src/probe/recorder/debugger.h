/* Lets the debugger's guest into the process, as gate/summons.h describes. */
#pragma once

#include "gate/gate.h"

/* Stays true once it is. For a process that is recorded. */
bool debugger_is_called_for(void);

/* Call it once, when the gate's first half is filled in. Returns whether the guest has come. */
bool debugger_admit(struct gate *gate);
