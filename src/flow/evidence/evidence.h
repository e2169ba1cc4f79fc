/* Each of these writes down what the analysis needs of one kind of ending, in worker 0's stream. No other
 * thread runs any more. */
#pragma once

#include "flow/runtime.h"

void evidence_of_use(struct worker *worker);
void evidence_of_hang(struct worker *worker, struct fragments waiting);
void evidence_of_runaway(struct worker *worker, struct fragments unfinished);
