/* A hidden folder for the files of one build. It lies in the folder of the probes, so that the result can be
 * renamed into place. Builds that run at once share nothing. */
#pragma once

#include "base/error.h"

/* Makes `folder` too, and clears away the benches that interrupted builds left there a day ago. */
char *workbench_create(const char *folder, struct error *err);

/* Removes it with its files, and frees the path, which may be NULL. */
void workbench_destroy(char *bench);
