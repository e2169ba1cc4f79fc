/* What lint found before a run started. The run directory keeps it, so that every later analysis has it. */
#pragma once

#include "analysis/diagnosis.h"
#include "log/run_folder.h"

/* `lint` is as it was before policy_apply(). A run without such findings needs no file. */
int lint_record_save(const struct diagnosis *lint, bool prevented_start, const struct run_folder *folder,
                     struct error *err);

/* The diagnosis of a run that lint did not let start, or else NULL. */
struct diagnosis *lint_record_refusal(const struct run_folder *folder);

/* Adds the stored findings whose cause the run has not shown itself. They become warnings: whether this run
 * failed is for its own evidence to say. */
void lint_record_merge(struct diagnosis *run, const struct run_folder *folder);
