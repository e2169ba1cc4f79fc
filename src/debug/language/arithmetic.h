/* The operations of expressions on values: numbers, strings, and arrays element by element. */
#pragma once

#include "debug/language/expression_tree.h"

/* A value whose bytes are borrowed, or lie within `owned`. */
struct operand {
    struct gate_value value;
    void *owned;
};

/* Fails unless it is a number, a string or a typed block whose bytes are at hand. */
int require_elements(const struct gate_value *value, struct error *err);

/* These two give 1, 0 or -1. */
int value_truth(const struct gate_value *value, struct error *err);
int compare_values(enum operation operation, const struct gate_value *left, const struct gate_value *right,
                   struct error *err);

/* For the operations that go element by element. A unary one ignores `right`, which must be a number. */
int combine_values(enum operation operation, const struct gate_value *left, const struct gate_value *right,
                   struct operand *result, struct error *err);

/* For those that make one number of an array. */
int reduce_value(enum operation operation, const struct gate_value *value, struct gate_value *result,
                 struct error *err);
