/* When an origin's accesses under locks and MPI_Win_start are complete. */
#pragma once

#include "model/mpi/windows/step.h"

/* The completion that an access must share. Borrowed. */
struct completion *completion_for(const struct window_step *access);

/* For the step's target, or for all. */
void complete_at_origin(struct actor *actor, const struct window_step *step);
void complete_at_target(struct actor *actor, const struct window_step *step);
