#include "lang/luna/syntax/errors.h"

#include <string.h>

#include "base/text.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/store.h"

__attribute__((format(printf, 2, 0))) static const char *keep_printable(struct luna_program *program,
                                                                        const char *format, va_list arguments)
{
    char *raw = text_format_list(format, arguments);
    char *printable = text_printable(raw);
    const char *kept = luna_keep_bytes(program, printable, strlen(printable));
    free(printable);
    free(raw);
    return kept;
}

struct luna_error *luna_error_list(struct luna_program *program, enum luna_error_kind kind,
                                   struct luna_position position, const char *format, va_list arguments)
{
    if (arrlen(program->errors) >= LUNA_MAX_ERRORS)
        return NULL;
    struct luna_error error = {.kind = kind, .position = position};
    error.message = keep_printable(program, format, arguments);
    LUNA_APPEND(program, program->errors, error);
    return &arrlast(program->errors);
}

struct luna_error *luna_error(struct luna_program *program, enum luna_error_kind kind,
                              struct luna_position position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct luna_error *error = luna_error_list(program, kind, position, format, arguments);
    va_end(arguments);
    return error;
}

struct luna_error *luna_syntax_error(struct luna_program *program, struct luna_position position,
                                     const char *format, ...)
{
    if (program->errors)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    struct luna_error *error = luna_error_list(program, LUNA_ERROR_SYNTAX, position, format, arguments);
    va_end(arguments);
    return error;
}

void luna_advise(struct luna_program *program, struct luna_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    error->advice = keep_printable(program, format, arguments);
    va_end(arguments);
}
