/* More about the lists of sides.h. The caller holds the tables. */
#pragma once

#include "probe/mpi/sides.h"

/* The buffers as other operations must regard them. In place, the root does not touch its own block, and a
 * collective without a root only reads it. The result lasts until the next use, or the tables' release. */
const struct buffer_list *buffer_list_as_touched(const struct call *call, const struct buffer_list *buffers);
