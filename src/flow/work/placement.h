/* Chooses a fragment's rank and takes it there. No rank coordinates: a long loop splits into a part for each
 * rank, which unfolds the iterations that it will most likely run. */
#pragma once

#include "flow/runtime.h"

/* For a new fragment, whose lineage is set, and is changed here for its own descendants. */
uint32_t placement_choose(struct parlens_flow_context *context, const struct parlens_flow_task *task,
                          struct fragment *fragment, bool is_successor);

/* Takes over the fragment. */
void placement_dispatch(struct worker *worker, struct fragment *fragment, uint32_t rank);

/* For a fragment that has come to its rank. If it is ready, it joins the list. */
void placement_admit(struct worker *worker, struct fragment *fragment, struct fragments *ready);

/* For a fragment that has ended, and has no successor. */
void placement_tell_maker(struct worker *worker, const struct fragment *fragment);

/* The lineage of the children of the fragment's present iteration. */
void placement_enter_iteration(struct parlens_flow_context *context);
