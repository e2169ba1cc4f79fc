#pragma once

#include "analysis/case_file.h"
#include "model/mpi/waits.h"

/* Reports a job whose ranks poll for what can never come, and returns whether it did. While the job is still
 * running, the finding is a stall. */
bool check_livelock(struct case_file *file, const struct job *job);

/* As phrase_wait(), but for a loop with several polls it names the one that asks after `need`. */
const char *phrase_polling_or_wait(struct case_file *file, const struct wait *wait, const struct need *need);
