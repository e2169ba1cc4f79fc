/* The gate's terms as the JSON of guest/protocol.h. operation.h has computations and data. */
#pragma once

#include <jansson.h>

#include "gate/gate.h"

/* Any bytes become text that JSON can carry. NULL is left out. */
void put_text(json_t *object, const char *key, const char *text);

const char *model_name(enum gate_model model);
json_t *describe_kind(const struct gate_kind *kind, bool has_role);

/* As describe_computation(), but without "id", so it takes no lock. */
json_t *describe_unkept(struct gate *gate, const struct gate_computation *computation, bool in_detail);

/* The computation of a keep that is not released. */
struct keep;
json_t *describe_keep(struct gate *gate, const struct keep *keep, bool in_detail);

/* Adds what the guest's keeping it says about a computation. */
void describe_keeping(json_t *description, const struct keep *keep);
