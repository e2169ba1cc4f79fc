#pragma once

#include <jansson.h>
#include <stdbool.h>

struct pattern;

bool kind_fits(const struct pattern *pattern, const json_t *kind);

/* Among the program's "kinds" or "data_kinds"; or NULL. Borrowed. */
const json_t *first_fitting_kind(const json_t *kinds, const struct pattern *pattern);
