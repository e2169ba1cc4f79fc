/* The two C++ files that are made from a LuNA program. The caller frees each result. */
#pragma once

#include "lang/luna/build/build.h"

/* The heads and the bodies of `C++ sub`, each at its place in the .fa file. NULL if there is none. It holds
 * nothing else of the program, so that most other changes leave it as it was. */
char *generate_foreign_code(const struct luna_program *program);

/* main(), the embedded sources, and a thunk for each of `called` and `spares`. The latter need not be
 * defined. */
char *generate_glue(const struct luna_build_request *request, const struct luna_sub *const *called,
                    const struct luna_sub *const *spares);

/* The imports and C++ subs that main can reach, as a vector in textual order. */
const struct luna_sub **reachable_functions(const struct luna_program *program);

/* The others that have the parameters of one of those, in the same form. */
const struct luna_sub **spare_functions(const struct luna_program *program,
                                        const struct luna_sub *const *called);
