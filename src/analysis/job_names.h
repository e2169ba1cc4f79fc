/* In a run of several jobs, says in a note which of them a finding belongs to. A site knows the command line
 * of the processes that reached it, so a check gets this by adding its locations. */
#pragma once

#include "analysis/case_file.h"

/* `site` may be NULL. */
void name_job_of_site(struct case_file *file, struct finding *finding, const struct site *site);

/* Puts a finding's jobs into one sentence, in front of its other notes. */
void gather_job_names(struct finding *finding);
