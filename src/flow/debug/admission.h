/* The debugger's coming and going. A run that nobody debugs only asks the probe now and then. */
#pragma once

#include "flow/runtime.h"

struct debugging *debugging_create(void);
void debugging_destroy(struct runtime *runtime);

/* Once all workers are idle for good. It waits for the debugger's last word, if there is a debugger. */
void debugging_end(struct runtime *runtime);

/* In place of that, for an idle worker: any debugger that comes is shown the runtime's leftovers. */
_Noreturn void debugging_show_hang_for_ever(struct worker *worker);
