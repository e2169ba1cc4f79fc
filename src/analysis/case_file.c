#include "analysis/case_file.h"

#include "analysis/tasks/task_case.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

/* A launch that fails before MPI_Init has returned is no job to the model. */
static bool has_several_jobs(const struct mpi_model *mpi, const struct task_job *task_jobs)
{
    FOR_EACH (process, mpi->processes) {
        if ((*process)->process->launch_key != mpi->processes[0]->process->launch_key)
            return true;
    }
    return arrlen(mpi->jobs) + arrlen(task_jobs) > 1;
}

struct case_file case_file_open(const struct replay *replay, struct source_map *sources)
{
    struct task_job *task_jobs = task_jobs_of(replay->tasks);
    return (struct case_file){.run = replay->run,
                              .mpi = replay->mpi,
                              .task_jobs = task_jobs,
                              .sources = sources,
                              .diagnosis = diagnosis_create(),
                              .has_several_jobs = has_several_jobs(replay->mpi, task_jobs)};
}

/* A finding's ranks are those of its locations, in their order. */
static void list_ranks(struct finding *finding)
{
    int *listed = NULL;
    FOR_EACH (location, finding->locations) {
        FOR_EACH (rank, location->ranks) {
            if (!rank_set_has(listed, *rank))
                arrput(finding->ranks, *rank);
        }
        rank_set_add_all(&listed, location->ranks);
    }
    arrfree(listed);
}

struct diagnosis *case_file_close(struct case_file *file)
{
    FOR_EACH (finding, file->diagnosis->findings)
        list_ranks(finding);
    for (ptrdiff_t i = 0; i < hmlen(file->places); i++) {
        location_free(file->places[i].value);
        free(file->places[i].value);
    }
    hmfree(file->places);
    task_cases_free(file->task_cases);
    task_jobs_free(file->task_jobs);
    arrfree(file->explained);
    hmfree(file->overwritten);
    arrfree(file->aliasings);
    texts_free(file->phrases);
    return file->diagnosis;
}

static const struct job *live_job(const struct case_file *file, const struct job *job)
{
    for (ptrdiff_t i = 0; file->past && i < arrlen(file->past->jobs) && i < arrlen(file->mpi->jobs); i++) {
        if (file->past->jobs[i] == job)
            return file->mpi->jobs[i];
    }
    return job;
}

void case_explain(struct case_file *file, const struct job *job)
{
    if (job && !case_is_explained(file, job))
        arrput(file->explained, live_job(file, job));
}

bool case_is_explained(const struct case_file *file, const struct job *job)
{
    FOR_EACH (explained, file->explained) {
        if (*explained == live_job(file, job))
            return true;
    }
    return false;
}

const char *phrase(struct case_file *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return phrase_keep(file, text);
}

const char *phrase_keep(struct case_file *file, char *owned)
{
    arrput(file->phrases, owned);
    return owned;
}

const char *phrase_ranks(struct case_file *file, const int *ranks)
{
    return arrlen(ranks) ? phrase_keep(file, rank_set_describe(ranks)) : "a process";
}

const char *for_ranks(const int *ranks, const char *one, const char *several)
{
    return arrlen(ranks) > 1 ? several : one;
}
