/* The requests that move the job. All ranks go on and stop together, but a step is one rank's. */
#pragma once

#include "debug/dap/adapter.h"

request_handler dap_continue, dap_pause, dap_step;
