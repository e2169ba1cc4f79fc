/* What the probes have proven by themselves. Violations of one kind at one place of a process are one. */
#pragma once

#include "model/mpi/world.h"

/* Returns false if the note is malformed. */
bool violation_take(struct mpi_thread *thread, const struct note *note);

/* At a call's return: its excusable violations stand, unless the program was told of the error. */
void violations_settle(struct mpi_process *process, struct open_call *call);

void violations_free(struct violation *violations);

/* NULL if the mark is empty or unknown. */
const struct site *site_of_mark(const struct run *run, struct mark mark);
