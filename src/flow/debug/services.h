/* What the debugger's thread may ask of the runtime. gate/gate.h describes each. */
#pragma once

#include "gate/gate.h"

extern const struct gate_services FLOW_GATE_SERVICES;

/* Those that have a file of their own. */
void serve_parts(struct gate *gate, const struct gate_computation *computation, unsigned parts,
                 gate_part_visitor *visit, void *context);
void serve_variable(struct gate *gate, const struct gate_computation *computation, const char *word,
                    gate_part_visitor *visit, void *context);
void serve_computations(struct gate *gate, const bool *kinds, bool wants_done,
                        gate_computation_visitor *visit, void *context);
void serve_data(struct gate *gate, const bool *kinds, gate_datum_visitor *visit, void *context);
const char *serve_supply(struct gate *gate, const struct gate_datum *datum);
