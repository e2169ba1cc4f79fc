/* Learns whether the heap block of a pending operation's buffer is freed. The caller holds the tables. */
#pragma once

#include "probe/heap_table.h"
#include "probe/mpi/call.h"

/* NULL if the address is in no known block, or if too many are watched. */
struct heap_watch *free_watch_begin(const struct call *call, uintptr_t address);

/* Accepts NULL. */
void free_watch_end(const struct heap_watch *watch);

/* Of a watch whose block has been freed: where, or an empty mark if that is not in the program's code. */
struct mark free_watch_place(struct call *call, const struct heap_watch *watch);
