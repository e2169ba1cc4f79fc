/* What events.log holds once the start of a run has been dropped. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A zeroed one is that of a run's start. */
struct summary {
    uint64_t dropped_calls;   /* those before the oldest segment that is stored */
    uint64_t unchecked_calls; /* those that the history had no time for */
    uint64_t segment;         /* the history had come to its start */
    bool is_complete;         /* or even to the end of the run */
    bool was_resumed;  /* it started from a checkpoint, and did not compare the calls under way there */
    uint8_t *findings; /* a vector: the history's, so far; see findings.h */
};

/* A new vector. */
uint8_t *summary_to_bytes(const struct summary *summary);

/* Gives a zeroed one for a vector that is empty or malformed. The caller frees its findings. */
struct summary summary_from_bytes(const uint8_t *bytes);
