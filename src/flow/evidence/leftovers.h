/* The fragments that have not finished when a run is over. No other thread runs any more. */
#pragma once

#include "flow/runtime.h"

/* Takes them out of wherever they are. The caller destroys them. */
struct fragments leftovers_collect(struct runtime *runtime);
