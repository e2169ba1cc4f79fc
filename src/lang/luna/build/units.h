/* Finds the files that a program may be built from. */
#pragma once

#include "lang/luna/build/workshop.h"

/* Fills `folders`, `headers` and `units`, and reads no source. Fails if the user has named something missing.
 */
int units_gather(struct workshop *workshop);

/* Orders the glue anew, without the spare functions. */
void units_leave_out_spares(struct workshop *workshop);

void units_outline(struct workshop *workshop);
void units_free(struct unit *units);
