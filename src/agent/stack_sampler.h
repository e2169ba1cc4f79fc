/* Takes the call stack of a thread in another process, which pauses only for the unwinding. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

#include "base/code_address.h"
#include "base/error.h"

struct stack_sampler;

/* One sampler serves all threads of one process, for as long as its loaded modules stay the same. */
struct stack_sampler *stack_sampler_create(pid_t pid, struct error *err);
void stack_sampler_destroy(struct stack_sampler *sampler);

/* Fills `frames`, innermost first, and returns their number or -1. It never waits for long, and leaves the
 * thread running or stopped as it found it. The strings are valid until the sampler is destroyed. */
int stack_sampler_take(struct stack_sampler *sampler, pid_t thread, struct code_address *frames,
                       size_t capacity, struct error *err);
