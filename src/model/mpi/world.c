#include "model/mpi/world.h"

#include "base/containers.h"
#include "model/mpi/buffer_notes.h"
#include "model/mpi/channels.h"
#include "model/mpi/communicators.h"
#include "model/mpi/datatypes.h"
#include "model/mpi/history/history.h"
#include "model/mpi/violations.h"
#include "model/mpi/windows/windows.h"

/* The ranks of a large job keep the plans of fewer shapes, and work out the others again. */
enum {
    LEAST_PLANS_PER_THREAD = 32,
    MOST_PLANS_PER_THREAD = 512,
    MOST_PLANS_PER_JOB = 1 << 16
};

struct mpi_model *mpi_model_create(struct run *run)
{
    struct mpi_model *model = NEW(struct mpi_model);
    model->run = run;
    return model;
}

static void thread_destroy(struct mpi_thread *thread)
{
    for (size_t depth = 0; depth < thread->deepest; depth++) {
        arrfree(thread->calls[depth].requests);
        violations_free(thread->calls[depth].violations);
    }
    for (size_t kind = 0; kind < ARRAY_KINDS; kind++)
        arrfree(thread->arrays[kind]);
    forget_listed_groups(thread);
    FOR_EACH (shape, thread->shapes)
        free(*shape);
    free(thread->calls);
    arrfree(thread->shapes);
    arrfree(thread->plans);
    arrfree(thread->polls);
    free(thread);
}

static void process_destroy(struct mpi_process *process)
{
    FOR_EACH (thread, process->threads)
        thread_destroy(*thread);
    arrfree(process->threads);
    arrfree(process->library_threads);
    arrfree(process->requests);
    arrfree(process->abandoned);
    arrfree(process->held);
    arrfree(process->special_uses);
    arrfree(process->withdrawn);
    hmfree(process->partitioned_made);
    violations_free(process->violations);
    hmfree(process->buffered);
    hmfree(process->bindings);
    handle_map_free(&process->datatypes);
    handle_map_free(&process->reductions);
    hmfree(process->intercomms_made);
    free(process);
}

static void job_destroy(struct job *job)
{
    channels_destroy(job);
    for (ptrdiff_t i = 0; i < hmlen(job->comms); i++)
        communicator_destroy(job->comms[i].value);
    hmfree(job->comms);
    free(job->processes);
    free(job);
}

void mpi_model_destroy(struct mpi_model *model)
{
    if (!model)
        return;
    history_destroy(model->history);
    buffer_notes_destroy(model->buffer_notes);
    windows_destroy(model->windows);
    FOR_EACH (job, model->jobs)
        job_destroy(*job);
    FOR_EACH (process, model->processes)
        process_destroy(*process);
    datatypes_destroy(model);
    arrfree(model->jobs);
    arrfree(model->processes);
    free(model);
}

static bool has_requests(const struct mpi_process *process)
{
    FOR_EACH (request, process->requests) {
        if (request->exists)
            return true;
    }
    return false;
}

void mpi_model_retire(struct mpi_model *model)
{
    FOR_EACH (process, model->processes) {
        if (!has_requests(*process))
            arrfree((*process)->requests);
        FOR_EACH (thread, (*process)->threads)
            arrfree((*thread)->plans);
    }
}

struct mpi_thread *mpi_thread_of(struct mpi_model *model, struct stream *stream)
{
    if (stream->model_state)
        return stream->model_state;
    struct mpi_process *process = stream->process->model_state;
    if (!process) {
        process = NEW(struct mpi_process);
        *process = (struct mpi_process){.process = stream->process,
                                        .rank = stream->process->launch_rank,
                                        .epoch = 1,
                                        .plan_mask = MOST_PLANS_PER_THREAD - 1};
        stream->process->model_state = process;
        arrput(model->processes, process);
    }
    struct mpi_thread *thread = NEW(struct mpi_thread);
    thread->stream = stream;
    thread->process = process;
    stream->model_state = thread;
    arrput(process->threads, thread);
    return thread;
}

/* A launcher's key can recur, and a rank's script can run several programs in turn: a taken rank means a new
 * job. */
static struct job *find_job(const struct mpi_model *model, const char *launch_key, int rank, int size)
{
    struct job *oldest = NULL;
    for (ptrdiff_t i = arrlen(model->jobs) - 1; i >= 0; i--) {
        struct job *job = model->jobs[i];
        if (job->launch_key != launch_key || job->size != size)
            continue;
        if (job->processes[rank])
            break;
        oldest = job;
    }
    return oldest;
}

void job_take_process(struct job *job, struct mpi_process *process, int rank)
{
    job->processes[rank] = process;
    process->job = job;
    process->rank = rank;
    while (process->plan_mask >= LEAST_PLANS_PER_THREAD &&
           process->plan_mask * (uint64_t)job->size > MOST_PLANS_PER_JOB)
        process->plan_mask /= 2;
}

void mpi_process_tell_stage(struct run *run, const struct mpi_process *process)
{
    const char *key = process->process->launch_key;
    enum launch_stage stage = process->job ? LAUNCH_STARTED : LAUNCH_STARTING;
    if (process->init && hmget(run->launch_stages, key) < stage)
        hmput(run->launch_stages, key, stage);
}

bool mpi_process_join(struct mpi_model *model, struct mpi_process *process, uint64_t rank, uint64_t size)
{
    if (process->job || size > MAX_RANKS || rank >= size)
        return false;
    struct job *job = find_job(model, process->process->launch_key, (int)rank, (int)size);
    if (!job) {
        job = NEW(struct job);
        job->launch_key = process->process->launch_key;
        job->size = (int)size;
        job->processes = allocate(size, sizeof(struct mpi_process *));
        job->world = communicator_make_world(job);
        arrput(model->jobs, job);
    }
    job_take_process(job, process, (int)rank);
    mpi_process_tell_stage(model->run, process);
    if (model->history)
        history_admit(model->history, process);
    return true;
}

const struct process **job_list_processes(const struct mpi_model *model, const struct job *job)
{
    const struct process **processes = NULL;
    bool is_whole = true;
    for (int rank = 0; rank < job->size; rank++) {
        arrput(processes, job->processes[rank] ? job->processes[rank]->process : NULL);
        is_whole &= job->processes[rank] != NULL;
    }
    FOR_EACH (each, is_whole ? NULL : model->processes) {
        const struct process *process = (*each)->process;
        int rank = process->launch_rank;
        bool is_starting = (*each)->init && !(*each)->job && !process->is_unrecorded;
        if (is_starting && process->launch_key == job->launch_key && rank >= 0 && rank < arrlen(processes) &&
            !processes[rank])
            processes[rank] = process;
    }
    return processes;
}

void mpi_notice_ended_sessions(struct mpi_model *model)
{
    FOR_EACH (each, model->has_sessions ? model->processes : NULL) {
        struct mpi_process *process = *each;
        if (process->uses_sessions && process->open_sessions == 0 && process->finalize &&
            process->process->end.happened)
            process->is_finishing = true;
    }
}

bool mpi_process_is_known(const struct mpi_process *process)
{
    if (!process || process->process->is_unrecorded || process_is_cut_off(process->process))
        return false;
    FOR_EACH (stream, process->process->streams) {
        if (arrlen((*stream)->backlog) > 0)
            return false;
    }
    return true;
}

bool job_is_over(const struct job *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        const struct mpi_process *process = job->processes[rank];
        if (process && !(process->is_finishing && process->process->end.happened))
            return false;
    }
    return true;
}

const struct mpi_process *job_lost_process(const struct job *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        const struct mpi_process *process = job->processes[rank];
        if (mpi_process_is_known(process) && process->process->end.happened && !process->is_finishing)
            return process;
    }
    return NULL;
}

uint64_t payload_bytes(struct payload payload, uint64_t unknown_size)
{
    uint64_t bytes = 0;
    uint64_t size = payload.datatype ? payload.datatype->size : unknown_size;
    if (payload.count <= 0)
        return 0;
    return __builtin_mul_overflow((uint64_t)payload.count, size, &bytes) ? UINT64_MAX : bytes;
}
