/* Questions about who calls whom. Each result is indexed by sub id, and the caller frees it. */
#pragma once

#include "lang/luna/xref/uses.h"

bool *subs_reachable_from_main(const struct luna_uses *uses);

/* Subs that reach each other share a number, which is the id of one of them. Only the calls count for which
 * `counts`, by statement id, is true; all do if it is NULL. */
unsigned *sub_components(const struct luna_uses *uses, const bool *counts);
