/* Measures what a thread does between its failed polls, to tell one that only waits from one that computes
 * and polls on the side. It covers the time since the thread's last event. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "log/ring.h"

struct poll_sample {
    uint64_t time_ns;
    uint64_t ticks;
    uint64_t run_ns;
    uint64_t kernel_ns; /* the part of it in system calls, roughly */
    uint64_t sleeps;
    uint64_t preemptions;
    uint64_t polls_before; /* the thread runs on, so its polls are counted before and after its repeats */
    uint64_t repeats;
    uint64_t polls_after;
    uint64_t ticks_in_polls;
};

struct poll_meter {
    struct poll_sample *samples; /* a vector, further apart as they go on */
    bool has_reading;
    uint64_t
        work_ns; /* the processor time for each poll, less that of the poll and of sleeping; it errs high */
    bool makes_queries;
};

/* Returns false if the thread is gone. */
bool poll_sample_take(struct poll_sample *sample, const struct ring_header *ring, pid_t thread_id);

/* Adds a sample, and renews the reading if an earlier one is old enough. */
void poll_meter_add(struct poll_meter *meter, const struct poll_sample *sample);

/* Also frees its memory. */
void poll_meter_reset(struct poll_meter *meter);
