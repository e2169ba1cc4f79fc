/* The fragments or channels that a condition names, and its value for one of each. */
#pragma once

#include "debug/language/expression.h"
#include "debug/session/session.h"

struct operands {
    struct expression *expression;
    struct pattern **names; /* a vector of the distinct ones; that of a message is without indices into it */
    ptrdiff_t *places;      /* a vector: for each of the expression's names its place among those, or -1 */
};

/* The caller passes them to operands_free(), also after a failure. */
int operands_read(struct operands *operands, struct session *session, const char *condition,
                  struct error *err);
void operands_free(struct operands *operands);

/* `events` has one for each name, with its "datum". Returns 1, 0 or -1. */
int operands_satisfy(const struct operands *operands, const json_t *events, struct error *err);
