/* Finds the variables that a step's fragment must carry. */
#pragma once

#include "lang/luna/machine/code.h"

/* The steps in its body, and its `next`, must have theirs already. */
void find_captures(const struct code *code, struct step *step);
