/* An expression may name values that lie on different ranks. It is cut into pieces, each of which is
 * evaluated where its values are, so that `x[0] as double[3] - x[1] as double[3]` moves two numbers and no
 * block.
 *
 * A piece is known by a number, which is the same wherever the same text is parsed. */
#pragma once

#include "debug/language/expression.h"

struct piece_value {
    int piece;
    struct gate_value value;
    const char *problem; /* why it has no value, or NULL. It matters only if the piece is needed. */
};

/* A vector of the largest parts that have a chosen name and no other. `is_chosen` goes by the places in
 * expression_names(). The caller frees it. */
int *expression_pieces(const struct expression *expression, const bool *is_chosen);

bool expression_piece_is_whole(const struct expression *expression, int piece);

/* These are as expression_evaluate(). The second takes a vector with the pieces of all names. */
int expression_evaluate_piece(const struct expression *expression, int piece, struct expression_scope scope,
                              struct gate_value *result, struct error *err);
int expression_assemble(const struct expression *expression, const struct piece_value *pieces,
                        struct gate_value *result, struct error *err);
