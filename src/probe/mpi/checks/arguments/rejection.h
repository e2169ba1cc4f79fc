/* What the checks of arguments share. Every check returns whether the arguments are sound, and reports at
 * most one fault. */
#pragma once

#include <inttypes.h>

#include "probe/mpi/parameter_names.h"
#include "probe/mpi/sides.h"
#include "probe/mpi/violation.h"

/* In place of an index: the argument is no array. */
#define WHOLE SIZE_MAX

/* An argument, or an element of it, as in "dims[2]". */
struct words element_name(const struct call *call, unsigned role, size_t index) __attribute__((cold));

/* Reports "MPI_Send is given" and the rest. Both return false. */
bool reject(struct call *call, const char *fix, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));
bool reject_as(struct call *call, struct violation violation, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));

bool reject_null(struct call *call, const char *name, const char *fix) __attribute__((cold));
bool reject_negative(struct call *call, unsigned role, size_t index, int64_t value) __attribute__((cold));

static inline bool check_not_negative(struct call *call, unsigned role, size_t index, int64_t value)
{
    return value >= 0 || reject_negative(call, role, index, value);
}

/* An array may be null if it has no elements. So may one that the call does not have. */
bool check_array(struct call *call, unsigned role, int64_t length);

/* That 0 <= value < limit, where `things` says what are numbered, as in "the ranks of the group". */
bool check_index(struct call *call, unsigned role, size_t index, int64_t value, int64_t limit,
                 const char *things);

static inline int call_int_at(const struct call *call, unsigned role, size_t index)
{
    return ((const int *)call_pointer(call, role))[index];
}
