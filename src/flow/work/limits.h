/* Stops a run whose graph grows without end, before the system kills it with no word of the cause. */
#pragma once

#include "flow/runtime.h"

/* It does nothing if the worker has called it lately. */
void limits_check(struct worker *worker);
