/* What one worker has finished and declared while the gate was armed. It keeps the latest of each kind, so
 * that a frequent one does not push the others out. Only that worker writes, and the reader makes a
 * standstill. */
#pragma once

#include "flow/debug/portraits.h"

struct recollection *recollection_create(const struct runtime *runtime);
void recollection_destroy(struct recollection *recollection);

/* For the fragment that has just run. The second is for its iterations from `first` to its present one. */
void recollection_add(const struct parlens_flow_context *context);
void recollection_add_iterations(const struct parlens_flow_context *context, int32_t first);
void recollection_add_instance(struct recollection *recollection, struct parlens_flow_name name);

void recollection_visit(const struct worker *worker, uint32_t kind, gate_computation_visitor *visit,
                        void *context);
/* Whether that visit shows the run, which must be the worker's. */
bool recollection_covers(const struct recollection *recollection, uint32_t kind, uint64_t run);

/* A vector. */
const struct parlens_flow_name *recollection_instances(const struct recollection *recollection,
                                                       uint32_t declaration);
