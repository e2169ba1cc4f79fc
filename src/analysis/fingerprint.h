/* A name for a finding that holds from run to run. It comes from the finding's id and from the file name,
 * function, MPI call and source text of its locations. It leaves out what varies: line numbers, folders,
 * ranks, wording, and callers, which optimisation can remove.
 *
 * Users keep fingerprints in their suppression files, so what goes into one must never change. */
#pragma once

#include "analysis/diagnosis.h"

/* Findings that differ only in their lines or their fix are told apart by their order in the source. */
void fingerprints_assign(struct finding *findings);
