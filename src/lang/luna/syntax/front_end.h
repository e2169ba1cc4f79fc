/* Reads, preprocesses, parses and checks a LuNA program. */
#pragma once

#include <stdio.h>

#include "lang/luna/syntax/ast.h"

struct luna_request {
    const char *path;
    const char *const *definitions; /* each is "N" or "N=text", as after -D */
    size_t definition_count;
    /* NULL to read from disk. Otherwise the only files that exist, such as those of an earlier result. */
    const struct luna_file *embedded;
    size_t embedded_count;
};

/* Never NULL: look at its `errors`. It keeps nothing of the request. One thread at a time may call it. */
struct luna_program *luna_load(const struct luna_request *request);
void luna_program_free(struct luna_program *program);

/* Each with its file, line and column, the source line, a caret and the advice. */
void luna_errors_print(const struct luna_program *program, FILE *stream);

/* The position's line without its ending, printable. The caller frees it. */
char *luna_source_line(struct luna_position position);
