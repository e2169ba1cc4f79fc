#pragma once

#include <jansson.h>

struct pattern;

/* Among the program's "kinds" or "data_kinds"; or NULL. Borrowed. */
const json_t *first_fitting_kind(const json_t *kinds, const struct pattern *pattern);
