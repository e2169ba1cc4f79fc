/* The job's events, as an editor knows them. */
#pragma once

#include "debug/dap/adapter.h"

/* Passes on all that have come. */
void pass_events_on(struct adapter *adapter);
