/* A guess at what a C or C++ file defines, made without compiling it. A wrong guess breaks no build. */
#pragma once

#include <stdbool.h>

struct outline {
    struct outline_name {
        char *key;
    } * names;              /* a set: the identifiers outside function bodies, comments and directives */
    bool has_main;          /* so it is probably another program */
    bool starts_with_ucenv; /* only standard headers precede ucenv.h */
};

struct outline outline_of(const char *text);

/* Its names are the identifiers in the first function body from this line on. */
struct outline outline_of_body(const char *text, int line);

void outline_free(struct outline *outline);

/* Whether it has each identifier in a linker's symbol, which may be mangled. */
bool outline_mentions(const struct outline *outline, const char *symbol);
