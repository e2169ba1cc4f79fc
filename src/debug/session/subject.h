/* The datum or the computation that a guest's event is about, as the root compares it with a pattern. */
#pragma once

#include <jansson.h>

#include "debug/language/pattern.h"

/* Borrowed. */
const json_t *event_subject(const json_t *event);

/* The indices, as a vector, of the subject's name, or of its label if only that fits the pattern. */
int32_t *subject_indices(const json_t *subject, const struct pattern *pattern);

bool subject_fits(const json_t *subject, const struct pattern *pattern);
