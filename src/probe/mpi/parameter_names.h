/* The names that the standard gives to a function's parameters, for messages. */
#pragma once

#include "probe/mpi/call.h"
#include "probe/mpi/words.h"

/* `position` counts from 0. */
struct words parameter_name_at(const struct call *call, unsigned position) __attribute__((cold));

/* Of the first argument with that role, which the call must have. */
struct words parameter_name(const struct call *call, unsigned role) __attribute__((cold));
