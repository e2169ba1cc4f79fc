/* Works out a step's expressions for a debugger, at any time, as far as their variables and inputs are known.
 */
#pragma once

#include "flow/guide.h"
#include "lang/luna/machine/frame.h"

/* It must not be moved. */
struct glimpse {
    struct frame frame;
    const struct step *step;
    const struct luna_symbol **known; /* by slot: the plain variable that it holds, or NULL */
    struct scratch scratch;
};

void glimpse_open(struct glimpse *glimpse, const struct code *code, const struct guide_subject *subject);
void glimpse_close(struct glimpse *glimpse);

/* Returns false if it cannot be told. The result lasts until the glimpse is closed. */
bool glimpse_evaluate(struct glimpse *glimpse, const struct node *node, enum luna_type type,
                      struct operand *result);
