/* Evaluates expressions to ranges, and names the ints that only a run can know, so that n equals n. */
#pragma once

#include "lang/luna/lint/range.h"

struct unknown {
    const struct luna_symbol *symbol;         /* a parameter; or else */
    const struct luna_expression *expression; /* the first that had this value */
};

/* What an unknown is computed from. */
struct derivation {
    uint32_t step; /* an operator, or one of evaluator.c's own */
    struct bound left;
    struct bound right;
};

/* All zeroes but the first two fields is an empty one. */
struct evaluator {
    /* The value of a ref to anything but a `let` name. */
    struct range (*look_up)(const struct luna_expression *ref, void *context);
    void *context;
    bool hides_macros; /* what a macro made may be any int */
    struct unknown *unknowns;
    struct {
        struct derivation key;
        uint32_t value;
    } * derived;
};

void evaluator_free(struct evaluator *evaluator);

/* Truncated to an int, as an index, a bound or a condition is. */
struct range evaluate(struct evaluator *evaluator, const struct luna_expression *expression);

struct range evaluator_parameter(struct evaluator *evaluator, const struct luna_symbol *parameter);

/* The content of a fragment with exact indices. `instance` tells names apart. */
struct range evaluator_fragment(struct evaluator *evaluator, const struct luna_expression *ref,
                                uint32_t instance, const struct range *indices, size_t index_count);

/* "7", "n - 1", "0..n", "1.." or "*". The caller frees it. */
char *evaluator_text(const struct evaluator *evaluator, struct range range);

/* The source text, or "..." if it is very long. The caller frees it. */
char *short_text(const struct luna_expression *expression);
