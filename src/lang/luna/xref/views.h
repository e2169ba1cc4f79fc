/* The views of a cross-reference. A new one is a file and a row in views.c. */
#pragma once

#include <stdio.h>

#include "lang/luna/xref/uses.h"

typedef void xref_writer(FILE *out, const struct luna_uses *uses);

struct xref_format {
    const char *name;
    xref_writer *write;
};

/* Ends with a row whose name is NULL. */
extern const struct xref_format XREF_FORMATS[];

xref_writer xref_text;
xref_writer xref_json;
xref_writer xref_dot;

/* What the views share */

enum {
    XREF_EFFECT_COUNT = LUNA_DELETES + 1
};

/* "import", "C++ sub" or "sub". */
const char *xref_sub_kind(const struct luna_sub *sub);

/* "df" or "name". */
const char *xref_symbol_kind(const struct luna_symbol *symbol);

/* For each sub's id, a vector of its name parameters and dfs. */
const struct luna_symbol ***xref_names_by_sub(const struct luna_program *program);
void xref_names_free(const struct luna_program *program, const struct luna_symbol ***names);

/* The ref as source text, shortened if it is very long. The caller frees it. */
char *xref_ref_text(const struct luna_use *use);

/* The callee's name, or the statement's keyword. */
const char *xref_actor(const struct luna_statement *statement);
