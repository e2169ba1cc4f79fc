/* Starts a history in the middle of a run, on a model that came from a checkpoint.
 *
 * Whatever was under way keeps its place in its channel or among its collectives, with arguments that are
 * unknown. The streams were cut at different moments, so one rank may have seen what another has yet to do.
 * Until all such events have come, the history warms up: it takes no cycle or race for a proof. */
#pragma once

#include "model/mpi/history/history.h"

struct warm_up;

/* Admits the model's processes to its history. */
void history_admit_all(struct mpi_model *model);

/* After that, and after any earlier findings were restored. Returns NULL if no warm-up is needed. */
struct warm_up *history_resume(struct mpi_model *model);

/* For any time between two acts, and before results are read. Destroys the warm-up once it is over. */
void warm_up_follow(struct warm_up **warm_up);

/* Accepts NULL. The history must still exist. */
void warm_up_destroy(struct warm_up *warm_up);
