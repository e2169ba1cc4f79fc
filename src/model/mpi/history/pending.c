#include "model/mpi/history/pending.h"

#include "model/mpi/history/conflicts.h"
#include "model/mpi/history/meetings.h"

static bool is_started_transfer(const struct operation *operation)
{
    return operation->site->kind == KIND_TRANSFER && operation->posted != 0;
}

struct operation **pending_transfers(const struct mpi_process *process)
{
    struct operation **pending = NULL;
    FOR_EACH (request, process->requests) {
        if (request->exists && request->is_active && is_started_transfer(&request->operation))
            arrput(pending, &request->operation);
    }
    FOR_EACH (thread, process->threads) {
        for (unsigned depth = 0; depth < (*thread)->depth; depth++) {
            struct operation *operation = &(*thread)->calls[depth].operation;
            /* A call that has made its request has handed its transfer over. */
            bool is_own = is_started_transfer(operation);
            FOR_EACH (other, pending)
                is_own &= (*other)->posted != operation->posted;
            if (is_own)
                arrput(pending, operation);
        }
    }
    return pending;
}

struct meeting_entry {
    struct meeting *key;
    bool value; /* a member still waits in it */
};

static void gather_meetings(struct meeting_entry **meetings, const struct mpi_process *process)
{
    FOR_EACH (request, process->is_finishing ? NULL : process->requests) {
        const struct operation *operation = &request->operation;
        if (request->exists && operation->site->kind == KIND_COLLECTIVE && operation->meeting)
            hmput(*meetings, operation->meeting, true);
    }
    FOR_EACH (thread, process->threads) {
        for (unsigned depth = 0; depth < (*thread)->depth; depth++) {
            const struct open_call *call = &(*thread)->calls[depth];
            if (call->operation.site->kind != KIND_COLLECTIVE || !call->operation.meeting)
                continue;
            meeting_contribute(call->operation.meeting, *thread, call);
            hmput(*meetings, call->operation.meeting, true);
        }
    }
}

static bool has_blocking_conflict(const struct history_results *results)
{
    FOR_EACH (conflict, results->conflicts) {
        if (conflict->is_unfinished && conflict_derails_collective(conflict))
            return true;
    }
    return false;
}

bool history_shows_blocked_collective(const struct job *job)
{
    const struct track *first = job->processes[0] ? job->processes[0]->track : NULL;
    if (!first)
        return false;
    struct meeting_entry *meetings = NULL;
    for (ptrdiff_t i = 0; i < hmlen(job->comms); i++) {
        FOR_EACH (meeting, job->comms[i].value->meetings) {
            if (*meeting)
                hmput(meetings, *meeting, false);
        }
    }
    for (int rank = 0; rank < job->size; rank++) {
        if (job->processes[rank])
            gather_meetings(&meetings, job->processes[rank]);
    }
    struct job_history trial = {.model = first->job->model, .job = first->job->job};
    for (ptrdiff_t i = 0; i < hmlen(meetings); i++) {
        struct meeting *meeting = meetings[i].key;
        bool was_unfinished = meeting->is_unfinished;
        meeting->is_unfinished |= meetings[i].value;
        conflict_check_meeting(&trial, meeting);
        meeting->is_unfinished = was_unfinished;
    }
    bool is_blocked = has_blocking_conflict(&trial.results) || has_blocking_conflict(&first->job->results);
    history_results_free(&trial.results);
    hmfree(meetings);
    return is_blocked;
}
