#pragma once

#include "model/common_notes.h"
#include "model/mpi/world.h"

/* Replays records of an MPI stream until the input ends or a step other than STEP_GO_ON comes. */
enum replay_step mpi_replay(struct mpi_model *model, struct stream *stream, struct cursor *in);
