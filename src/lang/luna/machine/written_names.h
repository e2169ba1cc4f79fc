/* Finds the `name` parameters that a sub, or any sub that it calls, may write to. */
#pragma once

#include "lang/luna/machine/code.h"

/* Sets each sub's `may_write`. */
void find_written_names(struct code *code);
