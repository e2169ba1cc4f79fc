#include "model/system_words.h"

#include <signal.h>
#include <sys/wait.h>

#include "base/containers.h"
#include "model/run.h"

static void replace_word_on_job(struct run *run, struct batch_job job)
{
    for (ptrdiff_t i = arrlen(run->batch_jobs) - 1; i >= 0; i--) {
        if (run->batch_jobs[i].id == job.id)
            arrdel(run->batch_jobs, i);
    }
    if (job.word != WORD_JOB_GOES_ON)
        arrput(run->batch_jobs, job);
}

void system_word_apply(struct run *run, struct process *process, const struct note *note)
{
    uint64_t word = note_value(note, WORD_KIND);
    uint64_t first = note_value(note, WORD_FIRST_DETAIL);
    uint64_t second = note_value(note, WORD_SECOND_DETAIL);
    if (process && (word == WORD_MEMORY_KILL || word == WORD_MEMORY_KILL_ON_NODE))
        process->memory_kill = (struct memory_kill){(enum system_word)word, first, second};
    else if (word >= WORD_JOB_GOES_ON && word < SYSTEM_WORD_COUNT)
        replace_word_on_job(run, (struct batch_job){first, (enum system_word)word, second});
}

bool process_ran_out_of_memory(const struct process *process)
{
    const struct process_end *end = &process->end;
    bool may_be_sigkill = end->has_status
                              ? WIFSIGNALED(end->wait_status) && WTERMSIG(end->wait_status) == SIGKILL
                              : !process->exit.stack && !process->termination.number;
    return process->memory_kill.word == WORD_MEMORY_KILL && end->happened && may_be_sigkill;
}
