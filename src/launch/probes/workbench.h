/* A hidden folder for the files of one build. It lies in the folder of the products, so that the result can
 * be renamed into place. Builds that run at once share nothing. */
#pragma once

#include "base/error.h"

/* Makes `folder` too, and clears away the benches that interrupted builds left there a day ago. `advice` ends
 * the message of a failure. */
char *workbench_create(const char *folder, const char *advice, struct error *err);

/* Removes it with its files, and frees the path, which may be NULL. */
void workbench_destroy(char *bench);
