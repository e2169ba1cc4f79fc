/* The JSON form of a diagnosis: what a run directory stores, and what `report --format json` prints.
 * Its fields are public: add to them, never rename one. */
#pragma once

#include <jansson.h>

#include "analysis/diagnosis.h"

enum {
    DIAGNOSIS_FORMAT = 1
};

json_t *diagnosis_to_json(const struct diagnosis *diagnosis);

/* Returns NULL if a required field is missing or of the wrong type. */
struct diagnosis *diagnosis_from_json(json_t *document);
