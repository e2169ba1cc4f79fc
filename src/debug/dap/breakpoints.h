/* An editor states all breakpoints of a file, or of another group, at once. A breakpoint's id is its number
 * in the debugger, and one that is stated again keeps it. */
#pragma once

#include "debug/dap/adapter.h"

request_handler dap_set_breakpoints, dap_set_function_breakpoints, dap_set_exception_breakpoints;

json_t *exception_filters(void);
