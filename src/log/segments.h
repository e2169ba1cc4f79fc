/* A long log is stored in segments, so that its start can be dropped: events.log, then events.log.1 and so
 * on.
 *
 * Each later segment starts with a checkpoint, and needs none before it. When the first is dropped, a summary
 * of all that is gone takes its place, so events.log is always there. */
#pragma once

#include <stdint.h>

enum {
    FIRST_SEGMENT = 0
};

/* `log_path` is that of events.log. The caller frees the result. */
char *segment_path(const char *log_path, uint64_t number);

/* A new, sorted vector of the numbers of those that are there, other than the first. */
uint64_t *later_segments(const char *log_path);

void segment_remove(const char *log_path, uint64_t number);
