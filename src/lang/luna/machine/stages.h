/* Orders a step's reads so that each key is worked out after the data that it depends on has arrived. */
#pragma once

#include "lang/luna/machine/code.h"

/* The step must have its reads, its outputs and its rank. */
void plan_stages(struct step *step);
