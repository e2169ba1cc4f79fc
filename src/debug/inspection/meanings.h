/* What each name in an expression stands for. */
#pragma once

#include "debug/language/expression.h"
#include "debug/session/session.h"

enum meaning {
    MEANS_DATUM, /* each that fits it */
    MEANS_LOCAL, /* of the computations at which the ranks stand */
    MEANS_RANK
};

/* An array by the places in expression_names(), which the caller frees; or NULL if a name means nothing. A
 * local hides a data fragment, unless the name has indices, a sub or an instance. */
enum meaning *meanings_find(struct session *session, const struct expression *expression, const json_t *ranks,
                            struct error *err);
