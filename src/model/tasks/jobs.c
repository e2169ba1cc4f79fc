#include "model/tasks/jobs.h"

#include "base/containers.h"
#include "base/rank_set.h"

/* A launcher's key can recur, and a script can run several programs in turn: a taken rank means a new job. */
static struct task_job *job_with_room(struct task_job *jobs, const struct task_rank *rank)
{
    struct task_job *oldest = NULL;
    for (ptrdiff_t i = arrlen(jobs) - 1; i >= 0; i--) {
        struct task_job *job = &jobs[i];
        if (job->program->process->launch_key != rank->process->launch_key || job->size != rank->ranks)
            continue;
        if (rank_set_has(job->numbers, rank->rank))
            break;
        oldest = job;
    }
    return oldest;
}

static size_t size_of_program(const struct task_rank *rank)
{
    return arrlenu(rank->statements) + arrlenu(rank->declarations);
}

static void find_starting_ranks(struct task_job *job, const struct run *run)
{
    const char *launch_key = job->program->process->launch_key;
    FOR_EACH (each, arrlen(job->ranks) < job->size && launch_key[0] ? run->processes : NULL) {
        const struct process *process = *each;
        bool is_its_rank = process->launch_key == launch_key && process->launch_rank >= 0 &&
                           process->launch_rank < job->size;
        bool is_recorded = !process->is_unrecorded && !process_is_cut_off(process);
        if (is_its_rank && is_recorded && !process->model_state &&
            !rank_set_has(job->numbers, process->launch_rank))
            rank_set_add(&job->starting, process->launch_rank);
    }
}

struct task_job *task_jobs_of(const struct task_model *model)
{
    struct task_job *jobs = NULL;
    FOR_EACH (each, model->ranks) {
        const struct task_rank *rank = *each;
        if (rank->ranks == 0)
            continue;
        struct task_job *job = job_with_room(jobs, rank);
        if (!job) {
            arrput(jobs, ((struct task_job){.size = rank->ranks, .program = rank}));
            job = &arrlast(jobs);
        }
        arrput(job->ranks, rank);
        rank_set_add(&job->numbers, rank->rank);
        if (size_of_program(rank) > size_of_program(job->program))
            job->program = rank;
    }
    FOR_EACH (job, jobs)
        find_starting_ranks(job, model->run);
    return jobs;
}

void task_jobs_free(struct task_job *jobs)
{
    FOR_EACH (job, jobs) {
        arrfree(job->ranks);
        arrfree(job->numbers);
        arrfree(job->starting);
    }
    arrfree(jobs);
}

bool task_job_ending(const struct task_job *job, enum task_ending *ending)
{
    FOR_EACH (rank, job->ranks) {
        if ((*rank)->has_ended) {
            *ending = (*rank)->ending;
            return true;
        }
    }
    return false;
}

bool task_rank_has_told_all(const struct task_rank *rank)
{
    FOR_EACH (stream, rank->process->streams) {
        if (arrlen((*stream)->backlog) > 0)
            return false;
    }
    return rank->has_ended && !rank->process->is_unrecorded;
}

bool task_job_has_told_all(const struct task_job *job)
{
    FOR_EACH (rank, job->ranks) {
        if (!task_rank_has_told_all(*rank))
            return false;
    }
    return arrlen(job->ranks) == job->size;
}

const struct task_rank *task_job_lost_rank(const struct task_job *job)
{
    const struct task_rank *first = NULL;
    FOR_EACH (rank, job->ranks) {
        if (task_rank_is_lost(*rank) && (!first || (*rank)->process->end.time < first->process->end.time))
            first = *rank;
    }
    return first;
}

bool task_job_is_recorded(const struct task_job *job)
{
    FOR_EACH (rank, job->ranks) {
        if ((*rank)->process->is_unrecorded || process_is_cut_off((*rank)->process))
            return false;
    }
    return arrlen(job->ranks) + arrlen(job->starting) == job->size;
}

const struct statement *task_job_statement(const struct task_job *job, int64_t id)
{
    static const struct statement UNKNOWN;
    return id >= 0 && id < arrlen(job->program->statements) ? &job->program->statements[id] : &UNKNOWN;
}

const struct declaration *task_job_declaration(const struct task_job *job, uint64_t id)
{
    static const struct declaration UNKNOWN;
    return id < arrlenu(job->program->declarations) ? &job->program->declarations[id] : &UNKNOWN;
}
