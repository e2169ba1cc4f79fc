/* For programs whose faults are single arguments. */
#pragma once

#include "scenario.h"

/* The right argument, unless this fault was chosen. */
#define UNLESS(fault, right, wrong) (chosen(fault) ? (wrong) : (right))

#define WORLD MPI_COMM_WORLD
