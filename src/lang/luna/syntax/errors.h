/* Adds errors to a program. Those past LUNA_MAX_ERRORS are dropped. */
#pragma once

#include <stdarg.h>

#include "lang/luna/syntax/ast.h"

/* Returns the error, which is valid until the next one, or NULL if it was dropped. */
struct luna_error *luna_error_list(struct luna_program *program, enum luna_error_kind kind,
                                   struct luna_position position, const char *format, va_list arguments)
    __attribute__((format(printf, 4, 0)));
struct luna_error *luna_error(struct luna_program *program, enum luna_error_kind kind,
                              struct luna_position position, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Reading stops at the first error, so this drops a syntax error that follows any other. */
struct luna_error *luna_syntax_error(struct luna_program *program, struct luna_position position,
                                     const char *format, ...) __attribute__((format(printf, 3, 4)));

/* `error` may be NULL. */
void luna_advise(struct luna_program *program, struct luna_error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
