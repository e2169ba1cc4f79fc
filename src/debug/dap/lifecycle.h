/* The requests that begin and end a session. */
#pragma once

#include "debug/dap/adapter.h"

request_handler dap_initialize, dap_configuration_done, dap_terminate, dap_disconnect;

/* For launch and attach, which are answered when the job says hello, or ends without it. */
void lifecycle_open(struct adapter *adapter, json_t *request);
void lifecycle_greet(struct adapter *adapter, const json_t *hello);

/* `reason` says why, in case the job never said hello. */
void lifecycle_end(struct adapter *adapter, const char *reason);
