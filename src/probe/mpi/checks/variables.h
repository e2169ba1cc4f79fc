/* Holds a call's buffers against the variables and heap blocks that they lie in. */
#pragma once

#include "probe/mpi/sides.h"

/* Runs before the library does, with the tables held, whenever a shape has new buffers. */
static inline void check_variables(struct call *call, const struct buffer_list *buffers)
{
    (void)call, (void)buffers;
}
