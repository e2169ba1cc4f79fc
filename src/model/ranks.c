#include "model/ranks.h"

#include "model/mpi/world.h"
#include "model/tasks/workers.h"

int process_rank(const struct process *process)
{
    const struct mpi_process *mpi = process->model_state;
    if (mpi)
        return mpi->rank;
    return process->task_rank ? process->task_rank->rank : process->launch_rank;
}

bool process_is_at_work(const struct process *process)
{
    const struct mpi_process *mpi = process->model_state;
    if (process->end.happened || process->stop != STOP_NONE || process_is_cut_off(process))
        return false;
    if (mpi)
        return (mpi->init || mpi->uses_sessions) && !(mpi->is_finishing && mpi->threads[0]->depth == 0);
    return process->task_rank && !process->task_rank->has_ended;
}
