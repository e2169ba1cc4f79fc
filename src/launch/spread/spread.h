/* What it takes to watch a command whose ranks run on other hosts. A command's words end with NULL. */
#pragma once

#include <stdbool.h>

/* False if it is sure or likely that all ranks run on this host. It may ask Slurm for its nodes. */
bool command_may_span_nodes(char *const *command);

/*
 * Makes launchers pass LD_PRELOAD, ASAN_OPTIONS and the PARLENS_ variables, which must be set by now, to
 * ranks on other hosts. The values of the PARLENS_ variables appear on no command line and in no file that
 * others can read. The calling process must outlive the start of the launchers.
 */
void spread_environment(char *const *command);
