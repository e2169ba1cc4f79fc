/* The global symbols of a compiled file. */
#pragma once

#include "base/error.h"

enum definition {
    DEFINITION_NONE,
    DEFINITION_WEAK, /* as of an inline function, which many files may have */
    DEFINITION_STRONG
};

struct object_symbols {
    struct defined_symbol {
        char *key;
        enum definition value;
    } * defined;
    char **needed;
};

/* Free the symbols even after a failure. */
int object_read_symbols(const char *path, struct object_symbols *symbols, struct error *err);
void object_symbols_free(struct object_symbols *symbols);

enum definition object_definition_of(const struct object_symbols *symbols, const char *name);

/* Makes the file's own main(), if it has one, give way to the glue's. */
int object_weaken_main(const char *path, struct error *err);
