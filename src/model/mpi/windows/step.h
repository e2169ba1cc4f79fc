/* What one call does to a window, kept until its rank gets there in the order of happens-before. */
#pragma once

#include "model/mpi/windows/state.h"

enum step_kind {
    STEP_OF_MAKING,
    STEP_OF_ACTION,
    STEP_OF_ACCESS
};

enum {
    ALL_MEMBERS = -1
};

struct window_step {
    enum step_kind kind;
    struct window *window;
    const struct site *site;
    int member;
    int target; /* a member, or ALL_MEMBERS */
    enum access_epoch epoch;
    union {
        struct {
            enum window_action action;
            unsigned assertions;
            int *group;         /* a vector */
            size_t group_taken; /* so many of them need no more waiting for */
            int64_t address;
            int64_t size;
        };
        struct {
            enum access_class class;
            bool writes;
            bool fetches;
            const char *operation;
            const struct type_map *map; /* NULL if unknown */
            int64_t count;
            int64_t displacement;
        };
    };
};

/* These are the parts of window_step_take(). */
int action_step_take(struct windows *windows, struct actor *actor, struct window_step *step, bool must_pass);
int access_step_take(struct windows *windows, struct actor *actor, const struct window_step *step,
                     bool must_pass);

/* Checks only the bounds of an access whose call never returned. */
void access_step_abandon(struct windows *windows, const struct window_step *step);
