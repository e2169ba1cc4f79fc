#include "probe/mpi/windows/signatures.h"

#include <inttypes.h>
#include <stdio.h>

#include "log/type_signature.h"
#include "probe/mpi/handles.h"
#include "probe/mpi/violation.h"

enum {
    MAX_WORDS = 160
};

struct end {
    const char *name;
    const struct handle *datatype; /* NULL if unknown */
    int64_t count;
};

static struct end end_of(const struct call *call, const char *name, unsigned count, unsigned datatype)
{
    return (struct end){name, call_live_handle(call, HANDLE_DATATYPE, datatype), call_count(call, count)};
}

static bool is_known(const struct end *end)
{
    return end->datatype && end->datatype->map && end->datatype->is_committed && end->count >= 0;
}

static struct signature signature_of(const struct end *end)
{
    return (struct signature){end->datatype->map, end->count};
}

static struct violation fault_between(enum violation_kind kind, const struct end *from, const struct end *to)
{
    struct violation violation = {.kind = kind, .is_excusable = true};
    struct violation_place *place = &violation.places[1];
    if (!from->datatype->name)
        *place++ = (struct violation_place){from->datatype->made_at, "makes the datatype that is read"};
    if (!to->datatype->name)
        *place = (struct violation_place){to->datatype->made_at, "makes the datatype that is written"};
    return violation;
}

static void report_difference(struct call *call, const struct end *from, const struct end *to, int64_t index)
{
    char detail[MAX_WORDS];
    snprintf(detail, sizeof detail, "They first differ at element %" PRId64 ".", index);
    struct violation violation = fault_between(VIOLATION_TYPE_MISMATCH, from, to);
    violation.detail = index > 0 ? detail : NULL;
    violation.fix = "describe the same sequence of basic types for the origin and for the target.";
    violation_report(call, &violation, "%s reads %s at the %s but writes %s at the %s",
                     call->function->info.name,
                     BASIC_TYPES[signature_element(signature_of(from), index)->basic].name, from->name,
                     BASIC_TYPES[signature_element(signature_of(to), index)->basic].name, to->name);
}

static void report_excess(struct call *call, const struct end *from, const struct end *to)
{
    struct violation violation = fault_between(VIOLATION_TRUNCATION, from, to);
    violation.fix = "make the origin's and the target's count and datatype describe the same amount of data.";
    violation_report(call, &violation,
                     "%s reads %" PRId64 " bytes at the %s but has room for %" PRId64 " at the %s",
                     call->function->info.name, signature_bytes(signature_of(from)), from->name,
                     signature_bytes(signature_of(to)), to->name);
}

/* Returns false if it has reported the call. */
static bool check_transfer(struct call *call, const struct end *from, const struct end *to)
{
    if (!is_known(from) || !is_known(to))
        return true;
    bool is_typed = !from->datatype->map->has_packed && !to->datatype->map->has_packed;
    int64_t difference =
        is_typed ? signature_first_difference(signature_of(from), signature_of(to)) : SIGNATURES_AGREE;
    if (difference != SIGNATURES_AGREE)
        report_difference(call, from, to, difference);
    else if (signature_bytes(signature_of(from)) > signature_bytes(signature_of(to)))
        report_excess(call, from, to);
    else
        return true;
    return false;
}

void check_access_signatures(struct call *call)
{
    if (!call_has(call, FIELD_TARGET_DATATYPE))
        return;
    struct end target = end_of(call, "target", FIELD_TARGET_COUNT, FIELD_TARGET_DATATYPE);
    bool only_fetches =
        call_has(call, FIELD_OPERATION) && CALL_HANDLE(MPI_Op, call, FIELD_OPERATION) == MPI_NO_OP;
    if (call_has(call, FIELD_DATATYPE) && !only_fetches) {
        struct end origin = end_of(call, "origin", FIELD_COUNT, FIELD_DATATYPE);
        if (!check_transfer(call, &origin, &target))
            return;
    }
    if (call_has(call, FIELD_RECEIVE_DATATYPE)) {
        struct end result = end_of(call, "origin", FIELD_RECEIVE_COUNT, FIELD_RECEIVE_DATATYPE);
        check_transfer(call, &target, &result);
    }
}
