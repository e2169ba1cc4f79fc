/* Says why a program cannot be built, in its own terms and not in the linker's. */
#pragma once

#include "lang/luna/build/selection.h"

/* What the compiler said. */
void show_messages(const struct unit *unit);

/* With the source line and a caret. It takes both texts. */
void complain_at(const struct luna_sub *import, char *message, char *advice);

void complain_of_rivals(const struct need *need, const struct unit *first, const struct unit *second);

/* Before the link. An import that the user meant to define must not come from the C library, which has a
 * `sync`, an `index` and many more. Returns whether there was anything to complain of. */
bool complain_of_botched_imports(const struct workshop *workshop);

void complain_of_link(const struct workshop *workshop, const char *linker_output);
