#include "launch/slurm/slurm_step.h"

#include <signal.h>

#include "analysis/correctness/first_ending.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/proc.h"
#include "base/text.h"

enum {
    DECIMAL = 10,
    /* Slurm's order to kill a step reaches all nodes in this time. PMIx lets survivors live for a second. */
    ONE_STROKE_NS = 400 * NANOSECONDS_PER_MILLISECOND
};

uint32_t slurm_number(const char *variable)
{
    const char *value = getenv(variable);
    return value ? (uint32_t)strtoul(value, NULL, DECIMAL) : 0;
}

/* salloc sets SLURM_TASK_PID too, but names no node. */
pid_t slurm_own_step_daemon(void)
{
    return getenv("SLURMD_NODENAME") ? proc_parent((pid_t)slurm_number("SLURM_TASK_PID")) : 0;
}

static bool is_own_step(struct slurm_step step)
{
    return step.job == slurm_number("SLURM_JOB_ID") && getenv("SLURM_STEP_ID") &&
           step.step == slurm_number("SLURM_STEP_ID");
}

struct slurm_step slurm_step_of(const char *launch_key)
{
    static const char *const PREFIXES[] = {"slurm ", "pmix slurm.pmix."};
    for (size_t i = 0; launch_key && i < COUNT_OF(PREFIXES); i++) {
        if (!text_starts_with(launch_key, PREFIXES[i]))
            continue;
        char *dot = NULL;
        struct slurm_step step = {.job = (uint32_t)strtoul(launch_key + strlen(PREFIXES[i]), &dot, DECIMAL)};
        if (*dot != '.')
            break;
        step.step = (uint32_t)strtoul(dot + 1, NULL, DECIMAL);
        return is_own_step(step) ? (struct slurm_step){0} : step;
    }
    return (struct slurm_step){0};
}

/* These are the signals that Slurm sends unasked. An unknown one may be SIGKILL. */
static bool may_be_slurms_doing(const struct ending *ending)
{
    return (ending->kind == ENDING_DISMISSED || ending->kind == ENDING_KILLED) &&
           (ending->signal == 0 || ending->signal == SIGTERM || ending->signal == SIGKILL);
}

static bool is_giving_up(const struct ending *ending)
{
    return ending->kind == ENDING_ABORT || ending->kind == ENDING_NO_FINALIZE ||
           ending->kind == ENDING_MPI_ERROR || ending->kind == ENDING_BAD_STATUS ||
           (ending->kind == ENDING_FAULT && ending->signal == SIGABRT);
}

bool node_outlived_stroke(const struct node *node, uint64_t run_start_ms, uint64_t time)
{
    return (run_start_ms + node->last_heard_ms) * NANOSECONDS_PER_MILLISECOND > time + ONE_STROKE_NS;
}

/* Slurm kills a node's agent with the step, so a node that fell silent in time counts as struck. */
static bool fell_at_one_stroke(const struct run *run, uint64_t run_start_ms, struct process *const *processes,
                               uint64_t first_time)
{
    int struck = 0;
    FOR_EACH (process, processes) {
        struct ending ending = ending_of(run, *process);
        bool is_cut_off = process_is_cut_off(*process);
        if (is_cut_off ? node_outlived_stroke((*process)->node, run_start_ms, first_time)
                       : !(*process)->end.happened || ending.time > first_time + ONE_STROKE_NS)
            return false;
        struck += is_cut_off || may_be_slurms_doing(&ending);
    }
    return struck > 1;
}

enum downfall downfall_of(const struct run *run, uint64_t run_start_ms, struct process *const *processes,
                          uint64_t *time)
{
    struct ending *endings = NULL;
    bool ran_out_of_memory = false;
    FOR_EACH (process, processes) {
        struct ending ending = ending_of(run, *process);
        ran_out_of_memory |= process_ran_out_of_memory(*process);
        if (ending.kind != ENDING_NONE)
            arrput(endings, ending);
    }
    struct ending first = endings && !ran_out_of_memory ? first_ending(endings) : (struct ending){0};
    arrfree(endings);
    *time = first.time;
    if (!may_be_slurms_doing(&first))
        return is_giving_up(&first) ? DOWNFALL_GAVE_UP : DOWNFALL_NONE;
    if (first.kind == ENDING_DISMISSED)
        return DOWNFALL_DISMISSED;
    return fell_at_one_stroke(run, run_start_ms, processes, first.time) ? DOWNFALL_ALL_KILLED
                                                                        : DOWNFALL_ONE_KILLED;
}
