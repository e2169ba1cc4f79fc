/* Runs compilers, as many at once as there are cores. */
#pragma once

#include "lang/luna/build/workshop.h"

/* Takes each ordered unit from the cache or compiles it, and leaves it compiled or failed. Returns -1 only if
 * the build cannot go on, whatever the program is like. */
int compile_ordered_units(struct workshop *workshop);
