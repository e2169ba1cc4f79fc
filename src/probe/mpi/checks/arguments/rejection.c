#include "probe/mpi/checks/arguments/rejection.h"

#include <stdarg.h>
#include <stdio.h>

#include "probe/mpi/error_handlers.h"

struct words element_name(const struct call *call, unsigned role, size_t index)
{
    struct words name = parameter_name(call, role);
    return index == WHOLE ? name : words_of("%s[%zu]", name.text, index);
}

static __attribute__((format(printf, 3, 0))) void report(struct call *call, struct violation violation,
                                                         const char *format, va_list arguments)
{
    char fault[2 * MAX_WORDS_LENGTH];
    vsnprintf(fault, sizeof fault, format, arguments);
    /* Files return their errors unasked, so that alone does not show that the program looks at them. */
    bool is_on_file = call_has(call, FIELD_FILE) || call_has(call, ROLE_NEW_FILE);
    violation.is_excusable = !is_on_file || program_handles_errors;
    if (!violation.is_excusable && !violation.detail)
        violation.detail = "By default a call on a file only returns its error, and the program goes on.";
    violation_report(call, &violation, "%s is given %s", call->function->info.name, fault);
}

bool reject(struct call *call, const char *fix, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(call, (struct violation){.kind = VIOLATION_INVALID_ARGUMENT, .fix = fix}, format, arguments);
    va_end(arguments);
    return false;
}

bool reject_as(struct call *call, struct violation violation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(call, violation, format, arguments);
    va_end(arguments);
    return false;
}

bool reject_null(struct call *call, const char *name, const char *fix)
{
    return reject(call, fix, "a null pointer for %s", name);
}

bool reject_negative(struct call *call, unsigned role, size_t index, int64_t value)
{
    if (value == MPI_UNDEFINED)
        return reject(
            call,
            "if it comes from MPI_Get_count, give that the datatype that was sent: the message is no "
            "whole number of the one that it got.",
            "%s = %d, which is MPI_UNDEFINED", element_name(call, role, index).text, MPI_UNDEFINED);
    return reject(
        call, "find where the value is computed: a subtraction may go below zero, or an integer overflow.",
        "%s = %" PRId64 ", which must not be negative", element_name(call, role, index).text, value);
}

bool check_array(struct call *call, unsigned role, int64_t length)
{
    if (length <= 0 || role == NO_ROLE || !call_has(call, role) || call_pointer(call, role))
        return true;
    return reject_null(call, parameter_name(call, role).text,
                       words_of("pass an array of length %" PRId64 ".", length).text);
}

bool check_index(struct call *call, unsigned role, size_t index, int64_t value, int64_t limit,
                 const char *things)
{
    if (value >= 0 && value < limit)
        return true;
    struct words range = limit > 0 ? words_of("0 to %" PRId64, limit - 1) : words_of("none");
    return reject(call, "count from 0, in Fortran too, and stay below their number.",
                  "%s = %" PRId64 ", but %s are %s", element_name(call, role, index).text, value, things,
                  range.text);
}
