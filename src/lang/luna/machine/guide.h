/* Explains the program's fragments to a debugger, and runs them as it wishes. */
#pragma once

#include "flow/guide.h"
#include "lang/luna/machine/code.h"

/* Call it once. */
const struct flow_guide *guide_create(const struct code *code);
