/* `parlens dap`: the Debug Adapter Protocol on standard input and output, for one job. */
#pragma once

#include "base/error.h"

/* Returns when the editor has disconnected or gone; -1 if what it sent cannot be read. */
int dap_serve(struct error *err);
