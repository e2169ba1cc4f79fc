#include "analysis/correctness/ending.h"

#include <sys/wait.h>

#include "analysis/correctness/lifecycle.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/library_kind.h"
#include "model/ranks.h"
#include "model/tasks/workers.h"

static const uint64_t HANDLER_PATIENCE_NS = UINT64_C(5) * NANOSECONDS_PER_SECOND;

bool same_launch(const struct process *first, const struct process *second)
{
    if (first == second || (first->launch_key[0] && first->launch_key == second->launch_key))
        return true;
    const struct mpi_process *first_mpi = first->model_state;
    const struct mpi_process *second_mpi = second->model_state;
    return first_mpi && second_mpi && first_mpi->job && first_mpi->job == second_mpi->job;
}

bool was_dismissed(const struct process *process)
{
    return process->termination.number && process->termination.sender == SENDER_LAUNCHER;
}

bool died_of_broken_pipe(const struct ending *ending)
{
    return ending->kind == ENDING_KILLED && ending->signal == SIGPIPE && ending->is_inside_mpi;
}

static bool stack_passes_through(const struct site *stack, const struct code_address *address)
{
    FOR_EACH (frame, stack->frames) {
        bool is_near = frame->offset == address->offset || frame->offset + 1 == address->offset;
        if (frame->module == address->module && is_near)
            return true;
    }
    return false;
}

static bool stack_is_in_mpi(const struct site *stack)
{
    FOR_EACH (frame, stack ? stack->frames : NULL) {
        if (library_kind_of(frame->module) == LIBRARY_MPI)
            return true;
    }
    return false;
}

/* A program may recover from a fault. Then the fault is not why it ended. */
static bool died_of_fault(const struct run *run, const struct ending *ending)
{
    const struct caught_signal *fault = &ending->process->fault;
    const struct process_end *end = &ending->process->end;
    const struct mpi_abort *abort = ending->mpi && ending->mpi->abort.site ? &ending->mpi->abort : NULL;
    if (!fault->number || !fault->stack || !fault->stack->frames)
        return false;
    if (abort)
        return abort->time > fault->time && stack_passes_through(abort->site, &fault->stack->frames[0]);
    if (ending->signal == fault->number)
        return true;
    /* A handler that gives up exits from inside itself, or is killed with the others soon after. */
    const struct site *exit_stack = ending->process->exit.stack;
    if (exit_stack)
        return ending->process->exit.status != 0 &&
               stack_passes_through(exit_stack, &fault->stack->frames[0]);
    const struct stream *struck = fault->stream ? run_find_stream(run, fault->stream) : NULL;
    /* Of a thread that never calls MPI, only the way in which the process ends can tell. */
    bool went_on = struck ? struck->entries > fault->entries
                          : end->has_status || (ending->mpi && ending->mpi->is_finishing);
    bool ended_well = end->has_status && end->wait_status == 0;
    return end->happened && end->time < fault->time + HANDLER_PATIENCE_NS && !went_on && !ended_well;
}

static void find_last_call(struct ending *ending)
{
    FOR_EACH (thread, ending->mpi ? ending->mpi->threads : NULL) {
        const struct open_call *call = mpi_thread_call(*thread);
        if (call && !ending->is_inside_mpi)
            ending->site = call->operation.site;
        else if (!ending->site)
            ending->site = (*thread)->last_call;
        ending->is_inside_mpi |= call != NULL;
    }
}

static bool fellows_wait_in_init(const struct run *run, const struct process *process)
{
    return process->launch_rank >= 0 && process->launch_key[0] &&
           run_launch_stage(run, process->launch_key) == LAUNCH_STARTING;
}

static bool is_amid_tasks(const struct process *process)
{
    return process->task_rank && !process->task_rank->has_ended;
}

static enum ending_kind kind_of_exit(const struct run *run, struct ending *ending)
{
    const struct process *process = ending->process;
    const struct mpi_process *mpi = ending->mpi;
    int status = process->end.has_status ? WEXITSTATUS(process->end.wait_status) : process->exit.status;
    bool by_library = process->exit.stack ? stack_is_in_mpi(process->exit.stack) : ending->is_inside_mpi;
    if (process->exit.stack)
        ending->time = process->exit.time;
    /* The runtime's MPI may exit when another rank is gone. */
    if (is_amid_tasks(process))
        return by_library ? ENDING_BAD_STATUS : ENDING_LEFT_TASKS;
    if (status != 0 && ending->is_inside_mpi && by_library)
        return ENDING_MPI_ERROR;
    if (mpi && mpi->job && !mpi->finalize)
        return ENDING_NO_FINALIZE;
    if ((!mpi || !mpi->init) && fellows_wait_in_init(run, process))
        return ENDING_NO_INIT;
    return status ? ENDING_BAD_STATUS : ENDING_NONE;
}

static enum ending_kind kind_of_end(const struct run *run, struct ending *ending)
{
    const struct process *process = ending->process;
    if (!process->end.happened && !(process_is_cut_off(process) && was_dismissed(process)))
        return ENDING_NONE;
    if (process->termination.number) {
        ending->signal = ending->signal ? ending->signal : process->termination.number;
        ending->time = process->termination.time;
        return was_dismissed(process) ? ENDING_DISMISSED : ENDING_KILLED;
    }
    if (!ending->signal && (process->end.has_status || process->exit.stack))
        return kind_of_exit(run, ending);
    bool left_early = is_amid_tasks(process) || (ending->mpi && ending->mpi->job && !ending->mpi->finalize);
    if (ending->signal && process->exit.stack && left_early)
        return kind_of_exit(run, ending);
    /* With no status to go by, it may as well have called _exit(). */
    bool may_have_exited = !ending->signal && (!ending->mpi || !ending->mpi->init || ending->mpi->finalize);
    return may_have_exited && !is_amid_tasks(process) ? ENDING_NONE : ENDING_KILLED;
}

struct ending ending_of(const struct run *run, const struct process *process)
{
    const struct mpi_process *mpi = process->model_state;
    struct ending ending = {
        .process = process, .mpi = mpi, .rank = process_rank(process), .time = process->end.time};
    if (process->end.has_status && WIFSIGNALED(process->end.wait_status))
        ending.signal = WTERMSIG(process->end.wait_status);
    find_last_call(&ending);

    const struct site *untimely = untimely_call_of(mpi).site;
    if (untimely && ending.is_inside_mpi && process->end.happened &&
        (ending.site == untimely || !mpi->init || mpi->finalize)) {
        ending.kind = ENDING_UNTIMELY;
        ending.time = 0;
    } else if (died_of_fault(run, &ending)) {
        ending = (struct ending){ENDING_FAULT,
                                 process,
                                 mpi,
                                 ending.rank,
                                 process->fault.number,
                                 process->fault.time,
                                 process->fault.stack,
                                 stack_is_in_mpi(process->fault.stack)};
    } else if (mpi && mpi->abort.site) {
        ending.kind = mpi->abort.error ? ENDING_MPI_ERROR : ENDING_ABORT;
        ending.time = mpi->abort.time;
        ending.site = mpi->abort.site;
    } else if (!process->is_unrecorded) {
        ending.kind = kind_of_end(run, &ending);
    }
    return ending;
}
