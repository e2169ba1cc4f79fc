/* The editor's console takes the debugger's commands. A watch or a hover is an expression. */
#pragma once

#include "debug/dap/adapter.h"

request_handler dap_evaluate, dap_completions;
