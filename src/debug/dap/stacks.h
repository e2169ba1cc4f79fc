/* Ranks as threads, and where they stand. */
#pragma once

#include "debug/dap/adapter.h"

request_handler dap_threads, dap_stack_trace;

/* The rank of the request's "frameId", or -1 if it has none that is valid. */
int rank_of_frame(const struct adapter *adapter, const json_t *arguments);
