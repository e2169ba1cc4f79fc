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
    bool value;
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

bool history_shows_blocked_collective(const struct job *job)
{
    const struct track *first = job->processes[0] ? job->processes[0]->track : NULL;
    if (!first)
        return false;
    struct meeting_entry *meetings = NULL;
    for (int rank = 0; rank < job->size; rank++) {
        if (job->processes[rank])
            gather_meetings(&meetings, job->processes[rank]);
    }
    struct job_history trial = {.model = first->job->model, .job = first->job->job};
    for (ptrdiff_t i = 0; i < hmlen(meetings); i++) {
        struct meeting *meeting = meetings[i].key;
        bool was_unfinished = meeting->is_unfinished;
        meeting->is_unfinished = true;
        conflict_check_meeting(&trial, meeting);
        meeting->is_unfinished = was_unfinished;
    }
    bool is_blocked = false;
    FOR_EACH (conflict, trial.results.conflicts)
        is_blocked |= conflict_derails_collective(conflict);
    history_results_free(&trial.results);
    hmfree(meetings);
    return is_blocked;
}
