/* The parts of a checkpoint, in the order in which they are stored. */
#pragma once

#include "model/checkpoint/coder.h"

void code_run(struct coder *coder);

/* With their communicators and channels. */
void code_jobs(struct coder *coder);
void code_mpi_processes(struct coder *coder);
void code_sightings(struct coder *coder);
void code_task_ranks(struct coder *coder);

/* Of a communicator of the coder's job. */
void code_envelope(struct coder *coder, struct envelope *envelope);
