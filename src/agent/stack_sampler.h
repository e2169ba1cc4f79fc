/* Takes the call stack of a thread in another process, which pauses only for the unwinding. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "agent/module_files.h"
#include "base/code_address.h"
#include "base/error.h"

struct stack_sampler;

/* One sampler serves all threads of one process, for as long as its loaded modules stay the same. */
struct stack_sampler *stack_sampler_create(pid_t pid, struct error *err);

/* The same, for one of many processes. It borrows `files`. */
struct stack_sampler *stack_sampler_create_sharing(pid_t pid, struct module_files *files, struct error *err);
void stack_sampler_destroy(struct stack_sampler *sampler);

/* From now on, the lines of a Python script stand in for the frames of its interpreter. */
void stack_sampler_read_scripts(struct stack_sampler *sampler);

/* Fills `frames`, innermost first, and returns their number or -1. It never waits for long, and leaves the
 * thread running or stopped as it found it. The strings are valid until the sampler is destroyed. */
int stack_sampler_take(struct stack_sampler *sampler, pid_t thread, struct code_address *frames,
                       size_t capacity, struct error *err);

enum stack_outcome {
    STACK_TAKEN,
    STACK_THREAD_ENDED,
    STACK_UNINTERRUPTIBLE,
    STACK_DENIED,
    STACK_NO_PAUSE,
    STACK_UNREADABLE,
};

struct stack_request {
    struct stack_sampler *sampler;
    pid_t thread;
    size_t capacity;
    /* The answer. */
    enum stack_outcome outcome;
    char state; /* just before the pause, as ps shows it */
    bool waits_on_futex;
    pid_t joined_thread;         /* 0 unless that wait is for the end of a thread */
    struct code_address *frames; /* a vector, which the caller frees */
};

/* Takes many stacks, one at a time. Only while a thread waits for a processor to pause on is the next one
 * asked too, so that a crowded node takes no longer than one turn of its scheduler. */
void stack_sampler_take_all(struct stack_request *requests, size_t count);
