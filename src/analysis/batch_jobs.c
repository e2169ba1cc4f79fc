/* What Slurm did to the run. It is the outcome and a gap, and never a finding. */
#include <inttypes.h>

#include "analysis/checks.h"
#include "base/containers.h"

static const char *const DEEDS[SYSTEM_WORD_COUNT] = {
    [WORD_STEP_KILLED] = "had a whole step killed at once, as by scancel, srun or --kill-on-bad-exit",
    [WORD_JOB_SIGNALLED] = "was sent SIGTERM",
    [WORD_JOB_CANCELLED] = "was cancelled",
    [WORD_TIME_LIMIT] = "reached its time limit",
    [WORD_JOB_PREEMPTED] = "was preempted",
    [WORD_NODE_FAILED] = "was ended because a node failed",
    [WORD_JOB_OUT_OF_MEMORY] = "was ended because it ran out of memory",
};

void check_batch_jobs(struct case_file *file)
{
    const struct run *run = file->run;
    bool is_going = !run->command_end.happened && run->stop.reason == STOP_NONE;
    FOR_EACH (job, run->batch_jobs) {
        if (job->word != WORD_TIME_LIMIT_NEAR)
            sentences_add(&file->diagnosis->gaps,
                          "Slurm job %" PRIu64 " %s, so the rest of its work was not checked", job->id,
                          DEEDS[job->word]);
        else if (is_going)
            sentences_add(&file->diagnosis->gaps,
                          "Slurm job %" PRIu64 " was still running %" PRIu64 " s before its time limit",
                          job->id, job->seconds_left);
        else
            continue;
        bool is_out_of_time = job->word == WORD_TIME_LIMIT || job->word == WORD_TIME_LIMIT_NEAR;
        if (!file->outcome || strcmp(file->outcome, OUTCOME_KILLED) == 0)
            file->outcome = is_out_of_time ? OUTCOME_TIMEOUT : OUTCOME_KILLED;
    }
}
