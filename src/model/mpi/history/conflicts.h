/* Holds the two ends of a message, and the members of a collective, to one type signature. */
#pragma once

#include "model/mpi/history/records.h"

void conflict_check_message(struct job_history *job, const struct half *send, const struct half *receive);

/* Compares the members whose arguments are known. */
void conflict_check_meeting(struct job_history *job, const struct meeting *meeting);

/* Takes back those of channels on which threads raced. */
void conflicts_drop_contested(struct job_history *job);
