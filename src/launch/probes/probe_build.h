/* Builds a probe for a site's MPI from the sources that are installed with Parlens. */
#pragma once

#include "base/error.h"

/* Tells the user what it does, and shows what a failed tool said. `compiler` is NULL for the wrapper's own,
 * with the system's as a second choice. The probe is put in the user's folder only once it has loaded. */
int probe_build(const char *mpicc, const char *compiler, struct error *err);
