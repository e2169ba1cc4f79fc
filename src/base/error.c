#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

int fail(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
    return -1;
}

void tell_user(const char *format, ...)
{
    /* One write, so that the job's own output cannot split the line. */
    char line[2 * ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "parlens: %s\n", line);
}
