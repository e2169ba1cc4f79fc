/* What a language's front end tells a debugger about its fragments, beyond the public tables. This is no
 * interface for users: libparlens-luna comes with the runtime, and both change together.
 *
 * None of these functions may fail or change anything. They are called on any thread. */
#pragma once

#include <string.h>

#include "gate/terms.h"
#include "parlens/flow.h"

enum {
    GUIDE_MOST_LABEL_INDICES = 16
};

struct guide_traits {
    const char *label; /* or NULL */
    bool may_prepare;
    bool is_epilogue; /* it only completes the work of the fragment that became it */
};

/* A loop around a computation, or the computation itself. */
struct guide_loop {
    const void *kind_data;
    int32_t counter;
};

static inline bool guide_name_is_wanted(const char *name, const char *only)
{
    return name && (!only || (name[0] == only[0] && strcmp(name, only) == 0));
}

struct guide_subject {
    const void *kind_data;
    /* With the inputs that have arrived. NULL for an ancestor, or for one that is done. */
    struct parlens_flow_context *context;
    const struct guide_loop *loops; /* within its subprogram, outermost first */
    size_t loop_count;
    bool is_in_first_call; /* that subprogram was called by the run's first fragment */
};

typedef void guide_variable_visitor(void *listener, const char *name, const struct gate_value *value);

/* How a debugger wants a fragment to be run. */
struct guide_manner {
    bool unwinds; /* a failure may be survived, so the user's code must let go of what it holds */
    bool has_substitute;
    uint32_t substitute;
};

typedef struct guide_manner guide_manner_function(const struct parlens_flow_context *context);

struct flow_guide {
    /* Before a debugger comes. From then on a fragment asks this how to call the user's function. */
    void (*expect_debugger)(guide_manner_function *manner_of);

    struct guide_traits (*traits_of)(const void *kind_data);
    /* Whether its next run only works out further inputs. */
    bool (*is_preparing)(const struct parlens_flow_context *context);
    /* Returns how many they are, which is 0 if they cannot be told. */
    size_t (*find_label_indices)(const struct guide_subject *subject, int32_t *indices);
    /* What a call passes, and what else its subprogram knows besides the loops' counters. `only` is the name
     * that is wanted, or NULL for all. The first needs no `loops` if there is a context. */
    void (*visit_arguments)(const struct guide_subject *subject, const char *only,
                            guide_variable_visitor *visit, void *listener);
    void (*visit_variables)(const struct guide_subject *subject, const char *only,
                            guide_variable_visitor *visit, void *listener);
    /* These three may return NULL. The last is for a fragment that has just run. */
    const char *(*parameter_of_input)(const void *kind_data, size_t input);
    const char *(*parameter_of_output)(struct parlens_flow_context *context, size_t output);
    const char *(*outcome_of)(struct parlens_flow_context *context);

    /* Returns NULL, or why not. */
    const char *(*find_substitute)(const struct parlens_flow_context *context, const char *function,
                                   uint32_t *substitute);

    const struct gate_macro *macros;
    size_t macro_count;
};

/* As parlens_flow_run(). */
__attribute__((visibility("default"))) int parlens_flow_run_guided(const struct parlens_flow_program *program,
                                                                   const struct parlens_flow_task *first,
                                                                   const struct flow_guide *guide);
