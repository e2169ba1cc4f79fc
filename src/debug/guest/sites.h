/* Where in the source a call of this process was made. Any thread may ask. */
#pragma once

#include "gate/terms.h"

/* The strings live as long as the process. */
struct gate_source site_source(uintptr_t return_address);
