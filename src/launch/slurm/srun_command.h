/* What has to change in a command, or be refused, for Parlens to see ranks that Slurm starts. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Returns -1 for a use of Slurm in which nothing could be checked. `starts_ranks` is true with -n. */
int srun_check_use(char *const *command, bool starts_ranks, struct error *err);

/* Adds Parlens's variables, which must be set by now, to what srun is told to export: by its options, if the
 * command is an srun, and by the environment. Returns a vector of words that ends with NULL. */
char **srun_export_variables(char *const *command);

/* Says so if the batch script above this process would let Slurm kill it before it can report. */
void srun_warn_of_hasty_script(const char *run_folder);
