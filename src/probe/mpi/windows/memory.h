/* The memory that a process gives to a window. The caller holds the tables. */
#pragma once

#include "probe/mpi/windows/window.h"

/* For a call that makes a window: before the library acts, and once it has succeeded. */
void window_note_memory(struct call *call, enum window_flavour flavour);
void window_follow_new(struct call *call, enum window_flavour flavour);

void window_note_attach(struct call *call, const struct window *window);
