#include "analysis/tasks/task_standing.h"

#include "analysis/places.h"
#include "analysis/standing.h"
#include "analysis/tasks/naming.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/rank_set.h"

enum {
    MOST_NAMES = 5
};

static void add_running(const struct task_case *task_case, const struct fragment *fragment)
{
    struct case_file *file = task_case->file;
    struct location **standing = &file->diagnosis->standing;
    const struct stream *stream = fragment->worker->stream;
    const char *name = phrase_fragment(task_case, fragment);
    if (!worker_dwells(fragment->worker)) {
        locations_add_fragment(task_case, standing, fragment, phrase(file, "%s is running", name));
        return;
    }
    double seconds = (double)stream->seen.quiet_ms / MILLISECONDS_PER_SECOND;
    locations_add_fragment(task_case, standing, fragment,
                           phrase(file, "%s has run for %.1f s", name, seconds));
    locations_add_user_code(task_case, standing, thread_last_stack(stream->process, stream->thread_id),
                            fragment, phrase(file, "where %s stands", name));
}

static bool has_running_worker(const struct task_rank *rank)
{
    FOR_EACH (worker, rank->workers) {
        if ((*worker)->is_running)
            return true;
    }
    return false;
}

/* Of the workers of a rank, the one that has been quiet for the shortest time. */
static bool is_latest(const struct evidence *evidence, const struct fragment *fragment)
{
    const struct stream *own = fragment->worker->stream;
    FOR_EACH (other, evidence->entered) {
        const struct stream *stream = other->worker->stream;
        bool is_later = stream->seen.quiet_ms < own->seen.quiet_ms ||
                        (stream->seen.quiet_ms == own->seen.quiet_ms && other < fragment);
        if (stream->process == own->process && is_later)
            return false;
    }
    return true;
}

static bool is_still_going(const struct process *process)
{
    return !process->task_rank->has_ended && !process_is_cut_off(process);
}

static void describe_job_standing(const struct task_case *task_case)
{
    struct case_file *file = task_case->file;
    const struct evidence *evidence = task_case->evidence;
    FOR_EACH (fragment, evidence->entered) {
        if (fragment->worker->is_running && is_still_going(fragment->worker->stream->process))
            add_running(task_case, fragment);
    }
    FOR_EACH (fragment, evidence->entered) {
        const struct process *process = fragment->worker->stream->process;
        if (is_still_going(process) && !has_running_worker(process->task_rank) &&
            is_latest(evidence, fragment))
            locations_add_fragment(
                task_case, &file->diagnosis->standing, fragment,
                phrase(file, "no fragment is running; %s ran last", phrase_fragment(task_case, fragment)));
    }
}

void describe_task_standing(struct case_file *file)
{
    FOR_EACH (task_case, task_cases(file))
        describe_job_standing(task_case);
}

static void describe_unknown_ranks(const struct task_case *task_case)
{
    struct case_file *file = task_case->file;
    const struct task_job *job = task_case->job;
    int *absent = NULL;
    int *partial = NULL;
    for (int rank = 0; rank < job->size; rank++) {
        if (!rank_set_has(job->numbers, rank) && !rank_set_has(job->starting, rank))
            arrput(absent, rank);
    }
    FOR_EACH (rank, job->ranks) {
        if ((*rank)->process->is_unrecorded && !process_is_cut_off((*rank)->process))
            rank_set_add(&partial, (*rank)->rank);
    }
    if (absent)
        sentences_add(&file->diagnosis->gaps, "%s of %d %s not recorded, so what ran there was not checked",
                      phrase_ranks(file, absent), job->size, for_ranks(absent, "was", "were"));
    if (partial)
        sentences_add(&file->diagnosis->gaps,
                      "the record of %s stops early, so later fragments were not checked",
                      phrase_ranks(file, partial));
    arrfree(absent);
    arrfree(partial);
}

static void describe_forgotten(const struct task_case *task_case)
{
    const uint32_t *forgotten = task_case->evidence->forgotten;
    const char **names = NULL;
    for (ptrdiff_t i = 0; i < arrlen(forgotten) && i < MOST_NAMES; i++)
        arrput(names, phrase_name(task_case, &(struct data_key){.declaration = forgotten[i]}));
    if (names)
        sentences_add(&task_case->file->diagnosis->gaps,
                      "to save memory, the runtime forgot some freed keys of %s, so a second write to one of "
                      "them would have gone unnoticed",
                      phrase_list(task_case->file, names, arrlenu(forgotten)));
    arrfree(names);
}

void describe_task_gaps(struct case_file *file)
{
    FOR_EACH (task_case, task_cases(file)) {
        enum task_ending ending = ENDING_FINISHED;
        task_job_ending(task_case->job, &ending);
        describe_unknown_ranks(task_case);
        describe_forgotten(task_case);
        if (ending == ENDING_ERROR && !task_case->is_explained)
            sentences_add(&file->diagnosis->gaps,
                          "an error ended the dataflow run, but its record is missing");
    }
}
