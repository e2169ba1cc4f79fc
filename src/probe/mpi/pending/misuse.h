/* What a program does wrong with its requests. The caller holds the tables. */
#pragma once

#include "probe/mpi/requests.h"

/* For the calls that start, complete, cancel or free requests. */
static inline bool misuse_may_be_in_arguments(const struct call *call)
{
    const unsigned pointers[] = {ROLE_REQUESTS, ROLE_FLAG, ROLE_INDICES, ROLE_INDEX_COUNT};
    bool has_null = false;
#pragma GCC unroll 4
    for (size_t i = 0; i < sizeof pointers / sizeof *pointers; i++)
        has_null |= call_has(call, pointers[i]) && !call_word(call, pointers[i]);
    if (MPI_STATUS_IGNORE)
        has_null |= (call_has(call, ROLE_STATUS) && !call_word(call, ROLE_STATUS)) ||
                    (call_has(call, ROLE_STATUSES) && !call_word(call, ROLE_STATUSES));
    return has_null;
}

void misuse_check_arguments(struct call *call) __attribute__((noinline));

/* For an entry of the call's list that is MPI_REQUEST_NULL, or that no request could be claimed for. */
void misuse_check_unclaimed(struct call *call, const MPI_Request *variables, size_t index)
    __attribute__((noinline));

/* These return whether the call may be made on the request. */
bool misuse_check_start(struct call *call, const struct request *request, const MPI_Request *variable);
bool misuse_check_cancel_or_free(struct call *call, const struct request *request,
                                 const MPI_Request *variable);

/* Reports the requests that still exist. */
void misuse_report_leftovers(struct call *call);
