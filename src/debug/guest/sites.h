/* Where in the source a call of this process was made. Any thread may ask. Debug information is read only
 * when the first question needs it, and each answer is kept for the life of the process.
 *
 * `callee` is the MPI function that was entered from the site, or NULL. It finds the frame that a tail call
 * has removed. */
#pragma once

#include "gate/terms.h"

/* A vector of the program's frames, innermost first: several where calls were inlined, and none in the
 * libraries that a program runs on. */
const struct gate_source *site_frames(uintptr_t site, const char *callee);

/* The first of those, or else a blank. */
struct gate_source site_source(uintptr_t site, const char *callee);
