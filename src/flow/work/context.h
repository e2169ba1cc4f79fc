/* context.c has the public functions that a running fragment calls. */
#pragma once

#include "flow/runtime.h"

/* Fails the run unless the program may spawn this. */
void task_check(const struct parlens_flow_program *program, const struct parlens_flow_task *task);

/* For the threads that a program starts itself. */
extern struct process_place {
    int rank;
    int ranks;
} process_place;
