#include "model/mpi/windows/windows.h"

void history_add_window_step(struct history *history, struct mpi_process *process, struct window_step *step)
{
    (void)history, (void)process;
    window_step_destroy(step);
}
