/* Compares each import with the debug information of its function, which the linker does not do. */
#pragma once

#include "lang/luna/build/workshop.h"

/* Complains of each function that uses a parameter which its import does not pass. One without debug
 * information is not judged. Returns whether it complained. */
bool complain_of_signatures(const struct workshop *workshop, const char *executable);
