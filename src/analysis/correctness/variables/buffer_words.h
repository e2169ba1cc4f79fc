/* A verdict on a buffer, in words. */
#pragma once

#include "analysis/case_file.h"
#include "analysis/correctness/variables/buffer_verdict.h"

/* Gives a new finding its message, notes and fix. */
void describe_buffer_verdict(struct case_file *file, struct finding *finding, const struct sighting *sighting,
                             const struct buffer_verdict *verdict);
