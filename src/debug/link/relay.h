/* The far end of a link through ssh. */
#pragma once

#include "debug/link/link.h"

/* Passes requests from standard input to the link, and its packets to standard output, one on each line.
 * Returns when either has ended. */
void relay_serve(struct link *link);
