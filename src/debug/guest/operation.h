/* One thing that an agent can ask of a guest. They run on the guest's own thread. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "debug/language/pattern.h"
#include "gate/gate.h"

struct guest;

struct guest_answer {
    json_t *items; /* an array */
    size_t more;   /* left out */
    size_t limit;  /* of the items */
};

/* Takes the item, or past the limit only counts it. */
void answer_add(struct guest_answer *answer, json_t *item);

static inline bool answer_is_full(const struct guest_answer *answer)
{
    return json_array_size(answer->items) >= answer->limit;
}

struct guest_operation {
    const char *name;
    int (*perform)(struct guest *guest, const json_t *request, struct guest_answer *answer,
                   struct error *err);
};

#define OPERATION(name) extern const struct guest_operation name##_OPERATION;
#include "debug/guest/operations.def"
#undef OPERATION

struct gate *guest_gate(const struct guest *guest);

/* The computations that the rank has stopped at and still keeps, the oldest first. The verdict is ignored. */
void guest_visit_stops(struct guest *guest, gate_computation_visitor *visit, void *context);

/* The same in detail, and then those that have gone on since they stopped the rank, as they were then. The
 * caller releases the array. */
json_t *guest_position(struct guest *guest);

/* As guest/protocol.h describes them. Any thread may call these, also from a visitor. */
json_t *describe_computation(struct guest *guest, const struct gate_computation *computation, bool in_detail);
json_t *describe_datum(struct guest *guest, const struct gate_datum *datum, size_t most_bytes);

/* By its name, its label or its line; and by its name, its sub and its instance. */
bool computation_fits(struct guest *guest, const struct pattern *pattern,
                      const struct gate_computation *computation);
bool datum_fits(const struct guest *guest, const struct pattern *pattern, const struct gate_datum *datum);

/* For the gate's visits: the kinds that a pattern can fit, or all for NULL. The caller frees the array. */
bool *computation_kinds_fitting(const struct guest *guest, const struct pattern *pattern);
bool *data_kinds_fitting(const struct guest *guest, const struct pattern *pattern);
