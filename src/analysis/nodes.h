/* What the report says of the nodes of a run. */
#pragma once

#include "analysis/case_file.h"

/* Lists them in the diagnosis, with a gap for those that were lost. */
void describe_nodes(struct case_file *file);

/* In a run on several nodes, tells each hang where its guiltiest ranks are. */
void place_hung_ranks(struct case_file *file);

/* " on HOST" in a run on several nodes, else "". */
const char *phrase_host(struct case_file *file, const struct process *process);
