/* Where ranks stand when a run is cut short, or held up. */
#pragma once

#include "analysis/case_file.h"
#include "model/mpi/waits.h"

/* Adds the thread at its call, or at its stack if it is in its own code, with a note on what it does there.
 */
size_t locations_add_standing(struct case_file *file, struct location **locations, const struct wait *wait);

/* Adds the ranks that wait behind the roots, and those in MPI_Finalize, unless the finding already says where
 * they stand. */
void add_victims(struct case_file *file, struct finding *finding, const struct waits *waits);

void describe_standing(struct case_file *file);
