/* Turns a program's files into one text, without comments, directives and macros. */
#pragma once

#include "lang/luna/syntax/front_end.h"
#include "lang/luna/syntax/macros.h"

/* Where a stretch of the text came from. If the position names no macro, the stretch and the file go on
 * together byte by byte, as what was dropped is blanked out. */
struct luna_span {
    size_t start;
    struct luna_position position;
    const struct luna_foreign *foreign; /* if set, the stretch is a '$' that stands for this block */
};

struct luna_text {
    char *bytes; /* a vector with a terminator, which the last span holds */
    struct luna_span *spans;
};

/* It stops at the first error, which it adds to the program. Either way the caller frees the text. */
struct luna_text luna_preprocess(struct luna_program *program, const struct luna_request *request,
                                 struct luna_macros *macros);
void luna_text_free(struct luna_text *text);
