/* The table of macros, and the text that a use of one stands for. */
#pragma once

#include "lang/luna/syntax/ast.h"

struct luna_macro {
    const char *name;
    struct luna_position position; /* its line is 0 if -D defined it */
    const char *text;
    bool takes_arguments;
    struct luna_macro_parameter {
        const char *key;
    } * parameters; /* a string map, in their order */
};

struct luna_macros {
    struct luna_program *program;
    struct luna_macro_entry {
        const char *key;
        struct luna_macro value;
    } * table;
    size_t bytes_made;
};

void luna_macros_free(struct luna_macros *macros);

/* Valid until the table changes. NULL if there is none. */
struct luna_macro *luna_macro_find(struct luna_macros *macros, const char *name, size_t length);

/* The following add an error when they fail. */

/* `rest` is what follows the name in a definition, without comments. */
void luna_macro_define(struct luna_macros *macros, const char *name, const char *rest,
                       struct luna_position position);
void luna_macro_undefine(struct luna_macros *macros, const char *name, struct luna_position position);

/* Reads the use at *text, which starts with $NAME, and moves past it. Sets *name to the macro's.
 * Returns its replacement as a vector with a terminator, which the caller frees, or NULL. */
char *luna_macro_expand(struct luna_macros *macros, const char **text, const char **name,
                        struct luna_position position);
