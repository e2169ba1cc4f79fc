/* A program unfolded on paper: the reads and writes of its fragments, with their indices as far as the text
 * tells. The work is bounded, and what is given up makes the result vaguer, never wrong.
 *
 * Calls are followed, and short loops are taken iteration by iteration. A long loop gets one sweep, a pass in
 * which the counter is a range, and samples of its first, second and last iterations. A call that is not
 * followed may write whatever its sub can, and that sub is unfolded on its own. */
#pragma once

#include "lang/luna/lint/evaluator.h"
#include "lang/luna/xref/uses.h"

/* One entry into a body. A scope's number is greater than its parent's. */
struct scope {
    uint32_t parent;                        /* a root is its own */
    const struct luna_statement *statement; /* that made it; NULL for a root */
    struct range counter;
    /* The innermost of this scope and those around it that is of a kind, or 0. */
    uint32_t guard;  /* entered under a condition that only a run decides */
    uint32_t sample; /* of an iteration that a sweep covers too */
    uint32_t sweep;
    uint32_t end;    /* the scopes within it have numbers below this */
    bool is_assumed; /* it needs enough iterations of a loop with unknown bounds */
    unsigned depth;
};

/* One instance of a df, or a name parameter of a sub that is unfolded on its own. */
struct instance {
    const struct luna_symbol *symbol;
    uint32_t scope;
};

struct key {
    uint32_t instance;
    uint32_t first_index; /* in `indices` */
    uint32_t index_count;
};

struct access {
    const struct luna_use *use;
    struct key key;
    uint32_t scope;
};

struct unfolding {
    struct evaluator evaluator;
    struct scope *scopes; /* the first is a placeholder */
    struct instance *instances;
    struct range *indices;
    /* These include the names that are passed to calls which are not followed. */
    struct access *reads;
    struct access *writes; /* sorted */
    bool *is_certain;      /* by statement id: every run reaches it, unless it fails elsewhere */
};

struct unfolding *unfolding_create(const struct luna_uses *uses);
void unfolding_destroy(struct unfolding *unfolding);

bool scope_is_certain(const struct unfolding *unfolding, uint32_t scope);

/* Whether `inner` is `outer` or lies within it. Scope 0 holds all. */
bool scope_holds(const struct unfolding *unfolding, uint32_t outer, uint32_t inner);

const struct range *key_indices(const struct unfolding *unfolding, struct key key);
bool key_is_exact(const struct unfolding *unfolding, struct key key);

/* Orders by instance, number of indices and their bounds. */
int keys_compare(const struct unfolding *unfolding, struct key first, struct key second);

/* Sorts a vector by key, and then in the order of unfolding. */
void accesses_sort(const struct unfolding *unfolding, struct access *accesses);

/* x[3][0..n]. The caller frees it. */
char *key_text(const struct unfolding *unfolding, const char *name, const struct range *indices,
               size_t count);
