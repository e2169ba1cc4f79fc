/* Puts fragments and keys into the gate's terms, without allocating. A portrait must not be moved. */
#pragma once

#include "flow/debug/debugging.h"

enum {
    MOST_TRAIL_STEPS = TRAIL_CAPACITY / 2 + 1
};

/* Enough to name a computation. */
struct pedigree {
    const uint8_t *ancestors;
    size_t ancestors_size;
    uint32_t kind;
    int32_t counter;
    bool is_whole_loop; /* what is left of a for-loop, which is named without a counter of its own */
};

/* Each computation without a handle that the debugger is shown is the start of one of these. */
struct portrait {
    struct gate_computation computation;
    struct pedigree pedigree;
    int32_t indices[MOST_TRAIL_STEPS];
    int32_t label_indices[GUIDE_MOST_LABEL_INDICES];
};

struct datum_portrait {
    struct gate_datum datum;
    struct scope {
        struct parlens_flow_name name;
        int32_t hidden_indices[PARLENS_FLOW_MAX_INDICES];
    } scope;
};

/* A computation as the guide is asked about it. */
struct guided_view {
    struct guide_subject subject;
    struct guide_loop loops[MOST_TRAIL_STEPS];
    uint32_t loop_kinds[MOST_TRAIL_STEPS];
    struct parlens_flow_context context;
};

static inline bool fragment_is_whole_loop(const struct runtime *runtime, const struct fragment *fragment)
{
    return runtime_role_of(runtime, fragment) == PARLENS_FLOW_FOR && !fragment->is_iteration;
}

bool guide_sees_preparing(struct runtime *runtime, struct fragment *fragment);

/* Its next run only works out further inputs, and the user is not shown that. */
static inline bool fragment_is_preparing(struct runtime *runtime, struct fragment *fragment)
{
    return runtime->debugging->traits[fragment->kind].guided.may_prepare &&
           guide_sees_preparing(runtime, fragment);
}

struct pedigree pedigree_of(const struct runtime *runtime, const struct fragment *fragment);
/* Returns false if the trail is empty. */
bool pedigree_from_trail(const uint8_t *trail, size_t size, struct pedigree *pedigree);

/* For code that only looks at the fragment. It has no trail. */
void view_context(struct runtime *runtime, struct fragment *fragment, struct parlens_flow_context *context);
/* The fragment may be NULL. */
void view_for_guide(struct runtime *runtime, const struct pedigree *pedigree, struct fragment *fragment,
                    struct guided_view *view);

const struct gate_computation *portray_fragment(struct runtime *runtime, struct fragment *fragment,
                                                enum gate_progress progress, struct portrait *portrait);
/* For an ancestor, or one that is done. */
const struct gate_computation *portray_past(struct runtime *runtime, const struct pedigree *pedigree,
                                            struct portrait *portrait);

/* The result borrows the key's indices and the value's bytes. */
struct gate_datum *portray_datum(const struct runtime *runtime, struct parlens_flow_key key,
                                 enum gate_presence presence, struct parlens_flow_value value,
                                 struct datum_portrait *portrait);
