/* The "if" of a rule: what its names mean at an event. Any thread may evaluate one. */
#pragma once

#include "base/error.h"
#include "gate/gate.h"

struct condition;

struct condition *condition_create(const char *text, struct error *err);
/* Accepts NULL. */
void condition_destroy(struct condition *condition);

/* 1, 0 or -1. `subject` is the name whose indices are index1, index2... On numbers it allocates nothing. */
int condition_holds(const struct condition *condition, struct gate *gate, const struct gate_event *event,
                    const struct gate_name *subject, struct error *err);
