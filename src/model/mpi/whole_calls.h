/* A short cut for the commonest calls, when one lies whole in the input and had no surprise: it is applied at
 * once, and never becomes an open call. On a node whose cores are all busy, the time saved here is the
 * program's.
 *
 * Each function takes the input just behind the call's entry. It moves past the return, or changes nothing
 * and returns false. */
#pragma once

#include "model/mpi/collectives.h"
#include "model/mpi/history/acts.h"
#include "model/mpi/laps.h"
#include "model/mpi/requests.h"

static inline bool take_byte(struct cursor *in, uint8_t expected)
{
    if (in->at == in->end || *in->at != expected)
        return false;
    in->at++;
    return true;
}

static inline bool whole_blocking_transfer(struct mpi_process *process, const struct operation *plan,
                                           struct cursor *in)
{
    if (!take_byte(in, RECORD_RETURN))
        return false;
    transfer_at_once(process, plan);
    return true;
}

/* Takes the note of a new request and the return behind it. */
static inline bool take_new_request(struct cursor *in, uint64_t *number)
{
    enum {
        ONE_VALUE = 2
    };
    return take_byte(in, NOTE_NEW_REQUEST) && take_byte(in, ONE_VALUE) && cursor_varint(in, number) &&
           take_byte(in, RECORD_RETURN);
}

static inline bool whole_nonblocking_transfer(struct mpi_process *process, const struct operation *plan,
                                              struct cursor *in)
{
    struct cursor rest = *in;
    uint64_t number = 0;
    if (!take_new_request(&rest, &number) || !request_start_transfer(process, number, plan))
        return false;
    *in = rest;
    return true;
}

/* The only short cut of the history, whose other acts need their open call. */
static inline bool whole_followed_transfer(struct mpi_thread *thread, const struct operation *plan,
                                           struct cursor *in)
{
    struct cursor rest = *in;
    uint64_t number = 0;
    if (plan->site->kind != KIND_TRANSFER || !operation_is(plan, TRAIT_NONBLOCKING) || thread->has_arrays ||
        thread->is_in_place || !take_new_request(&rest, &number) || request_numbered(thread->process, number))
        return false;
    struct operation *started = request_start_transfer(thread->process, number, plan);
    if (!started)
        return false;
    acts_start(thread, started);
    *in = rest;
    return true;
}

static inline bool whole_collective(struct operation *plan, struct cursor *in)
{
    if (!plan->comm || plan->comm->kind == OBJECT_WINDOW || !take_byte(in, RECORD_RETURN))
        return false;
    collective_enter(plan);
    return true;
}

static inline bool whole_wait(struct mpi_process *process, struct lap *lap, struct cursor *in)
{
    enum {
        NO_VALUES = 0
    };
    struct cursor rest = *in;
    uint64_t header = 0;
    uint64_t number = 0;
    if (!take_byte(&rest, NOTE_REQUESTS) || !cursor_varint(&rest, &header) || header % 2 != 0)
        return false;
    struct cursor list = rest;
    for (uint64_t i = 0; i < header / 2; i++) {
        if (!cursor_varint(&rest, &number))
            return false;
    }
    list.end = rest.at;
    if (!take_byte(&rest, NOTE_COMPLETED_ALL) || !take_byte(&rest, NO_VALUES) ||
        !take_byte(&rest, RECORD_RETURN))
        return false;
    while (cursor_varint(&list, &number)) {
        struct request *request = request_numbered(process, number);
        lap_close_request(lap, request);
        if (request)
            request_complete(process, request);
    }
    *in = rest;
    return true;
}

static inline bool whole_step(struct mpi_process *process, struct operation *plan, struct cursor *in)
{
    if (plan->site->kind != KIND_TRANSFER)
        return plan->site->kind == KIND_COLLECTIVE && whole_collective(plan, in);
    if (operation_is(plan, TRAIT_NONBLOCKING))
        return whole_nonblocking_transfer(process, plan, in);
    return whole_blocking_transfer(process, plan, in);
}

static inline bool whole_call(struct mpi_thread *thread, struct operation *plan, struct lap *lap,
                              struct cursor *in)
{
    struct mpi_process *process = thread->process;
    const struct site *site = plan->site;
    if (site->traits & (TRAIT_BUFFERED | TRAIT_PERSISTENT | TRAIT_FREES))
        return false;
    if (process->track) {
        lap->is_broken = true;
        return whole_followed_transfer(thread, plan, in);
    }
    if (site->kind == KIND_COMPLETION)
        return whole_wait(process, lap, in);
    if (!whole_step(process, plan, in))
        return false;
    lap_add_step(lap, plan);
    lap->open_requests += site->kind == KIND_TRANSFER && (site->traits & TRAIT_NONBLOCKING);
    return true;
}
