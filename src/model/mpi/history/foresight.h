/* A history takes from the live replay what it cannot know in time: which jobs are wholly recorded or need
 * clocks, which ranks have threads, and which transfers will be withdrawn. While the run goes on, the live
 * replay learns more. This tells a history what it still can use, and notices when it is too late. */
#pragma once

#include "model/mpi/history/history.h"

struct foresight;

/* It must outlast the history's advances. */
struct foresight *foresight_create(struct mpi_model *past, struct mpi_model *live);
void foresight_destroy(struct foresight *foresight);

/* After the history has admitted jobs, and before the live replay goes on. */
void foresight_note_jobs(struct foresight *foresight);

/* Before the history goes on. Returns false if it went by something that has turned out wrong, so that what
 * it has found proves nothing. */
bool foresight_update(struct foresight *foresight, bool run_is_over);

/* Frees what both replays keep of the withdrawals that the history has passed. No history may start before
 * this point afterwards. */
void foresight_forget_passed(struct foresight *foresight);
