/* The JSON form of a diagnosis: what a run directory stores, and what `report --format json` prints.
 * Its fields are public: add to them, never rename one. */
#pragma once

#include <jansson.h>

#include "analysis/diagnosis.h"

enum {
    DIAGNOSIS_FORMAT = 1
};

json_t *diagnosis_to_json(const struct diagnosis *diagnosis);

/* Gives the diagnosis as it was before policy_apply(), or NULL if a required field is missing or of the wrong
 * type. */
struct diagnosis *diagnosis_from_json(json_t *document);

json_t *rule_origin_to_json(const struct rule_origin *origin);
struct rule_origin rule_origin_from_json(const json_t *object);
