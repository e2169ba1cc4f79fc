#include "debug/link/launched_job.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "debug/link/keeper.h"

static int start_process(struct launched_job *job, const struct link_plan *plan, const char *contact_path,
                         const int writing_ends[2], struct error *err)
{
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return fail(err, "cannot find the file of this program: %s", strerror(errno));
    char **words = NULL;
    for (const char *const *word = (const char *[]){program, "run", "--dial", contact_path, NULL}; *word;
         word++)
        arrput(words, text_copy(*word));
    for (char *const *word = plan->run_words; *word; word++)
        arrput(words, text_copy(*word));
    arrput(words, NULL);
    struct child_plan process = {.words = words,
                                 .folder = plan->folder,
                                 .input_path = plan->input_path ? plan->input_path : "/dev/null",
                                 .streams = {STDIN_FILENO, writing_ends[0], writing_ends[1]},
                                 .flag = "PARLENS_LAUNCHED_BY_CLIENT",
                                 .has_own_session = true};
    int result = child_start(&job->process, &process, err);
    texts_free(words);
    return result;
}

int launched_job_start(struct launched_job *job, const struct link_plan *plan, const char *contact_path,
                       struct error *err)
{
    int writing_ends[] = {output_pipe_open(&job->outputs[0], "stdout", err),
                          output_pipe_open(&job->outputs[1], "stderr", err)};
    int lifeline = -1;
    if (writing_ends[0] >= 0 && writing_ends[1] >= 0)
        lifeline =
            keeper_start((int[]){job->outputs[0].descriptor, job->outputs[1].descriptor}, plan->folder, err);
    int result = lifeline < 0 ? -1 : start_process(job, plan, contact_path, writing_ends, err);
    for (size_t i = 0; i < COUNT_OF(writing_ends); i++) {
        if (writing_ends[i] >= 0)
            close(writing_ends[i]);
    }
    if (result == 0)
        job->lifeline = lifeline;
    else if (lifeline >= 0)
        close(lifeline);
    return result;
}

void launched_job_leave(struct launched_job *job)
{
    for (size_t i = 0; i < COUNT_OF(job->outputs); i++)
        output_pipe_close(&job->outputs[i]);
    if (job->process.pid)
        close(job->lifeline);
}
