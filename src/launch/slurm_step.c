#include "launch/slurm_step.h"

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

bool slurm_may_have_killed(const struct run *run, const struct process *process)
{
    struct ending ending = ending_of(run, process);
    return may_be_slurms_doing(&ending);
}

/* `endings` is a vector of the bad ones among those of `processes`. */
static bool fell_at_one_stroke(struct process *const *processes, const struct ending *endings, uint64_t time)
{
    int struck = 0;
    FOR_EACH (ending, endings) {
        if (ending->time > time + ONE_STROKE_NS)
            return false;
        struck += may_be_slurms_doing(ending);
    }
    FOR_EACH (process, processes) {
        /* Slurm kills a node's agent with the step. */
        if (process_is_cut_off(*process))
            struck++;
        else if (!(*process)->end.happened)
            return false;
    }
    return struck > 1;
}

enum downfall downfall_of(const struct run *run, struct process *const *processes, uint64_t *time)
{
    struct ending *endings = NULL;
    bool ran_out_of_memory = false;
    FOR_EACH (process, processes) {
        struct ending ending = ending_of(run, *process);
        ran_out_of_memory |= process_ran_out_of_memory(*process);
        if (ending.kind != ENDING_NONE)
            arrput(endings, ending);
    }
    struct ending first = endings ? first_ending(endings) : (struct ending){0};
    enum downfall downfall = DOWNFALL_ONE_KILLED;
    if (ran_out_of_memory || !may_be_slurms_doing(&first))
        downfall = DOWNFALL_OWN;
    else if (first.kind == ENDING_DISMISSED)
        downfall = DOWNFALL_DISMISSED;
    else if (fell_at_one_stroke(processes, endings, first.time))
        downfall = DOWNFALL_ALL_KILLED;
    *time = first.time;
    arrfree(endings);
    return downfall;
}
