#pragma once

#include "model/common_notes.h"
#include "model/mpi/world.h"

/* Replays records of an MPI stream until the input ends or a step other than STEP_GO_ON comes. */
enum replay_step mpi_replay(struct mpi_model *model, struct stream *stream, struct cursor *in);

/* Whether the history wants no more of the stream for now. */
static inline bool mpi_stream_is_sated(const struct stream *stream)
{
    const struct mpi_thread *thread = stream->model == MODEL_MPI ? stream->model_state : NULL;
    return thread && thread->process->is_sated;
}
