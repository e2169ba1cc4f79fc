/* Where ranks stand when a run is cut short, or held up. */
#pragma once

#include "analysis/case_file.h"
#include "model/mpi/waits.h"

/* The agent's sample; or, if the launcher was quicker, what the probe saw of the signal that ended the
 * thread. */
const struct site *thread_last_stack(const struct process *process, pid_t thread_id);

/* Adds the thread at its call, or at its stack if it is in its own code, with a note on what it does there.
 */
size_t locations_add_standing(struct case_file *file, struct location **locations, const struct wait *wait);

/* Adds a rank set of finished ranks, each at its MPI_Finalize. */
void locations_add_finalize(struct case_file *file, struct location **locations, const struct job *job,
                            const int *ranks, const char *note);

/* Adds the ranks that wait behind the roots, and those in MPI_Finalize, unless the finding already says where
 * they stand. */
void add_victims(struct case_file *file, struct finding *finding, const struct waits *waits);

/* The same after a proven hang. Victims need no proof of their own: some may have only just arrived. */
void add_deadlock_victims(struct case_file *file, struct finding *finding, const struct job *job);

void describe_standing(struct case_file *file);
