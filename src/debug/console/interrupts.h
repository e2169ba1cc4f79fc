/* The signals that a client acts on in its own time. Each of them ends a wait. */
#pragma once

#include <stdbool.h>

void interrupts_catch(void);

/* Whether Ctrl-C was pressed since this last said so. */
bool interrupts_take(void);
bool interrupts_are_pending(void);

/* Whether the terminal was resized, or the client came back from Ctrl-Z, since this last said so. */
bool interrupts_take_terminal_change(void);

/* The signal that has told the client to go, or 0. */
int interrupts_ending_signal(void);
