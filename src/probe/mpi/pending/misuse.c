#include "probe/mpi/pending/misuse.h"

#include <stdio.h>

#include "probe/mpi/violation.h"

enum {
    MAX_PHRASE = 64,
    MAX_LEFTOVER_SITES = 256
};

static const char MADE[] = "made the request";

static const char *name_of(const struct mpi_function *function)
{
    return function->info.name;
}

static struct violation invalid_argument(const char *fix)
{
    return (struct violation){.kind = VIOLATION_INVALID_ARGUMENT, .fix = fix, .is_excusable = true};
}

static struct violation misuse_of(const struct request *request, const char *fix)
{
    return (struct violation){.kind = VIOLATION_REQUEST_MISUSE,
                              .places = {{.note = NULL}, {request->made_at, MADE}},
                              .fix = fix,
                              .is_excusable = true};
}

void misuse_check_arguments(struct call *call)
{
    static const char FIX[] = "pass the address of a variable.";
    static const struct {
        const char *noun;
        const char *fix;
        unsigned role;
        bool is_array;
    } POINTERS[] = {
        {"request", FIX, ROLE_REQUESTS, true},
        {"flag", FIX, ROLE_FLAG, false},
        {"number of completed requests", FIX, ROLE_INDEX_COUNT, false},
        {"index", FIX, ROLE_INDICES, true},
        {"status", "pass the address of a status, or MPI_STATUS_IGNORE.", ROLE_STATUS, false},
        {"statuses", "pass an array of statuses, or MPI_STATUSES_IGNORE.", ROLE_STATUSES, true},
    };
    int count = call_has(call, ROLE_REQUEST_COUNT) ? call_int(call, ROLE_REQUEST_COUNT) : 1;
    if (count < 0) {
        struct violation violation = invalid_argument("pass the number of requests in the array.");
        violation_report(call, &violation, "%s is given the count %d", name_of(call->function), count);
        return;
    }
    for (size_t i = 0; i < sizeof POINTERS / sizeof *POINTERS; i++) {
        unsigned role = POINTERS[i].role;
        bool may_be_null = (role == ROLE_STATUS || role == ROLE_STATUSES) && !MPI_STATUS_IGNORE;
        if (!call_has(call, role) || call_word(call, role) || may_be_null ||
            (POINTERS[i].is_array && count == 0))
            continue;
        struct violation violation = invalid_argument(POINTERS[i].fix);
        violation_report(call, &violation, "%s is given a null pointer for its %s", name_of(call->function),
                         POINTERS[i].noun);
        return;
    }
}

static void report_repeat(struct call *call, const MPI_Request *variables, size_t index,
                          const struct request *request)
{
    size_t first = 0;
    while (variables[first] != variables[index])
        first++;
    /* Only one of the two is looked at, or the second is found inactive. */
    bool is_harmless =
        call->function->info.kind == KIND_COMPLETION && (request->is_persistent || call_is(call, TRAIT_ANY));
    if (first == index || is_harmless)
        return;
    struct violation violation =
        misuse_of(request, "keep each request in one element, and set unused elements to MPI_REQUEST_NULL.");
    violation_report(call, &violation, "%s is given the same request twice, as elements %zu and %zu",
                     name_of(call->function), first, index);
}

void misuse_check_unclaimed(struct call *call, const MPI_Request *variables, size_t index)
{
    const char *name = name_of(call->function);
    char where[MAX_PHRASE] = "";
    if (call_has(call, ROLE_REQUEST_COUNT))
        snprintf(where, sizeof where, " as element %zu", index);
    if (variables[index] == MPI_REQUEST_NULL) {
        struct violation violation = invalid_argument("check for MPI_REQUEST_NULL first: a wait or a test "
                                                      "leaves it in place of a nonblocking request.");
        violation_report(call, &violation, "%s is given MPI_REQUEST_NULL%s", name, where);
        return;
    }
    if (!variables[index]) {
        struct violation violation = invalid_argument(
            "pass only requests that a call has made, and set the others to MPI_REQUEST_NULL.");
        violation_report(call, &violation,
                         "%s is given zero%s, which is neither a request nor MPI_REQUEST_NULL", name, where);
        return;
    }
    const struct request *request = request_recall(variables[index]);
    if (!request)
        return;
    if (request->exists) {
        report_repeat(call, variables, index, request);
        return;
    }
    struct violation violation = misuse_of(
        request, "use a request through one variable: ending it resets that one, and not its copies.");
    violation.places[2] = (struct violation_place){request->later_at, "ended it"};
    violation_report(call, &violation, "%s is given%s a copy of a request that has been completed or freed",
                     name, where);
}

bool misuse_check_start(struct call *call, const struct request *request, const MPI_Request *variable)
{
    if (!request->is_active || request->moves_nothing || !request_is_sure(request, variable) ||
        request_shares_handle(request))
        return request->is_persistent && !request->is_active;
    const char *name = name_of(call->function);
    if (!request->is_persistent) {
        struct violation violation = misuse_of(
            request, "make the request with a persistent call such as MPI_Send_init, or do not start it.");
        violation_report(call, &violation, "%s is given a request of %s, which is not persistent", name,
                         name_of(request->function));
        return false;
    }
    struct violation violation =
        misuse_of(request, "complete the request with MPI_Wait before it is restarted.");
    violation.places[2] = violation.places[1];
    violation.places[1] = (struct violation_place){request->started_at, "started it before"};
    violation_report(call, &violation, "%s restarts a request of %s that is still active", name,
                     name_of(request->function));
    return false;
}

bool misuse_check_cancel_or_free(struct call *call, const struct request *request,
                                 const MPI_Request *variable)
{
    const struct function_info *maker = &request->function->info;
    bool must_be_completed = maker->kind == KIND_COLLECTIVE || maker->kind == KIND_ONE_SIDED ||
                             (maker->traits & TRAIT_PARTITIONED);
    /* A handle that is shared with a send may be that send's. */
    if (!must_be_completed || !request->is_active || request->is_seen_complete ||
        !request_is_sure(request, variable) || request_shares_handle(request))
        return true;
    struct violation violation = misuse_of(request, "complete the request with MPI_Wait instead.");
    violation_report(call, &violation,
                     "%s is given an active request of %s, which only a wait or a test may end",
                     name_of(call->function), maker->name);
    return false;
}

/* The requests of one site that are left over in the same way. */
struct leftover {
    const struct request *first;
    uint64_t count;
};

static bool is_only_leaked(const struct request *request)
{
    /* A flush or an unlock completes a one-sided operation too. */
    return !request->is_active || request->is_seen_complete || request->function->info.kind == KIND_ONE_SIDED;
}

static void report_leak(struct call *call, const struct leftover *leftover)
{
    const struct request *request = leftover->first;
    violation_report(call,
                     &(struct violation){.kind = VIOLATION_RESOURCE_LEAK,
                                         .places = {{request->made_at, MADE}},
                                         .fix = request->is_active ? "pass the request to MPI_Wait."
                                                                   : "free it with MPI_Request_free.",
                                         .count = leftover->count},
                     "a request that %s made is never freed", name_of(request->function));
}

static void report_unfinished(struct call *call, const struct leftover *leftover)
{
    const struct request *request = leftover->first;
    const char *maker = name_of(request->function);
    struct violation violation = {.kind = VIOLATION_REQUEST_MISUSE,
                                  .places = {{request->made_at, MADE}},
                                  .detail =
                                      "Until a wait or a test completes it, MPI owns its buffer, and the "
                                      "operation may never happen.",
                                  .fix = "complete it with MPI_Wait or MPI_Test before MPI_Finalize.",
                                  .count = leftover->count};
    if (request->is_persistent)
        violation.places[1] = (struct violation_place){request->started_at, "started it"};
    if (request_may_be_another(request))
        violation.detail =
            "The library gave one handle to several operations, so it may be another of those.";

    if (request->fate == FATE_PASSED_OVER && !request->is_cancelled) {
        violation.places[1] = violation.places[0];
        violation.places[0] = (struct violation_place){request->later_at, "stops short of it"};
        violation.fix = "give the call the number of all requests in the array.";
        violation_report(call, &violation,
                         "the count %u stops short of a request of %s, which is never completed",
                         request->passed_count, maker);
    } else if (request->fate == FATE_OVERWRITTEN && !request->is_persistent) {
        violation.places[1] = (struct violation_place){request->later_at, "overwrites its variable"};
        violation.fix =
            "complete the request before its variable is used again, or keep an array of requests.";
        violation_report(call, &violation, "a request of %s is overwritten, and never completed", maker);
    } else {
        violation_report(call, &violation, "a request of %s is %snever completed", maker,
                         request->is_cancelled ? "cancelled, but " : "");
    }
}

static bool are_alike(const struct request *first, const struct request *second)
{
    return first->made_at.stream == second->made_at.stream &&
           first->made_at.definition == second->made_at.definition &&
           is_only_leaked(first) == is_only_leaked(second);
}

void misuse_report_leftovers(struct call *call)
{
    struct leftover leftovers[MAX_LEFTOVER_SITES];
    size_t count = 0;
    for (const struct request *request = request_next_leftover(NULL); request;
         request = request_next_leftover(request)) {
        size_t index = 0;
        while (index < count && !are_alike(leftovers[index].first, request))
            index++;
        if (index == MAX_LEFTOVER_SITES)
            continue;
        if (index == count)
            leftovers[count++] = (struct leftover){request, 0};
        if (request->fate > leftovers[index].first->fate)
            leftovers[index].first = request;
        leftovers[index].count++;
    }
    for (size_t i = 0; i < count; i++) {
        if (is_only_leaked(leftovers[i].first))
            report_leak(call, &leftovers[i]);
        else
            report_unfinished(call, &leftovers[i]);
    }
}
