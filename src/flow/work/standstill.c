#include "flow/work/standstill.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NAP_MICROSECONDS = 100,
    /* Where the kernel offers no fence: no store takes nearly so long to reach the other cores. */
    FENCE_MICROSECONDS = 1000
};

static void fence_all_threads(void)
{
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0) < 0 ||
        syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0) < 0)
        usleep(FENCE_MICROSECONDS);
}

void standstill_begin(struct runtime *runtime)
{
    runtime->is_standstill_due = true;
    fence_all_threads();
    FOR_EACH_WORKER (worker, runtime) {
        while (worker->whereabouts == WORKER_IN_RUNTIME)
            usleep(NAP_MICROSECONDS);
    }
    lock_take(&runtime->post_lock);
}

void standstill_end(struct runtime *runtime)
{
    lock_release(&runtime->post_lock);
    runtime->is_standstill_due = false;
}

void standstill_wait_out(struct worker *worker)
{
    const struct runtime *runtime = worker->runtime;
    while (runtime->is_standstill_due) {
        worker_enter_program(worker);
        while (runtime->is_standstill_due)
            usleep(NAP_MICROSECONDS);
        worker->whereabouts = WORKER_IN_RUNTIME;
    }
}
