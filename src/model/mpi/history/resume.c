#include "model/mpi/history/resume.h"

#include "model/mpi/history/halves.h"
#include "model/mpi/history/meetings.h"
#include "model/mpi/history/pending.h"
#include "model/mpi/history/races.h"
#include "model/mpi/requests.h"

enum {
    /* Every rank knows it, so nothing that has it takes part in a race. */
    TICK_OF_THE_PAST = 1
};

/* No thread's, so that a rank whose threads may race leaves the channel in doubt. */
static const uint32_t UNKNOWN_STREAM = UINT32_MAX;

struct job_warm_up {
    struct job_history *job;
    struct vector_clock *past;
    struct half **halves; /* vectors: those that ended before the checkpoint, and lack their other end */
    struct meeting **meetings;
    struct half *excuse; /* every rank presumes it buffered, and so has a way on from any cycle */
    size_t earlier_races;
};

struct warm_up {
    struct job_warm_up *jobs; /* a vector */
};

void history_admit_all(struct mpi_model *model)
{
    FOR_EACH (job, model->jobs) {
        for (int rank = 0; rank < (*job)->size; rank++) {
            if ((*job)->processes[rank])
                history_admit(model->history, (*job)->processes[rank]);
        }
    }
}

/* Returns one reference. */
static struct half *post_unknown(const struct job_warm_up *warm_up, enum half_kind kind,
                                 const struct operation *operation, bool is_withdrawn)
{
    struct track *track = member_track(warm_up->job, operation->comm, operation->member);
    struct half *half = half_create(track, kind, operation, UNKNOWN_STREAM);
    struct channel *channel = kind == HALF_SEND ? operation->out : operation->in;
    half->payload = (struct payload){UNKNOWN_COUNT, NULL};
    half->is_withdrawn = is_withdrawn;
    half->tick = TICK_OF_THE_PAST;
    half->clock = clock_retain(warm_up->past);
    if (channel)
        half->envelope = channel->envelope;
    if (!is_withdrawn)
        half_line_up(track, half, channel);
    for (enum order order = 0; order < (warm_up->job->has_clocks ? ORDER_COUNT : ORDER_CAUSAL); order++)
        half_post(track, half, order);
    return half;
}

static void resume_channel(struct job_warm_up *warm_up, struct channel *channel)
{
    const struct envelope *envelope = &channel->envelope;
    struct operation send = {.comm = envelope->comm, .out = channel, .member = envelope->source};
    for (uint64_t ordinal = channel->received; ordinal < channel->sent; ordinal++) {
        send.site = channel_run_of(channel, ordinal)->site;
        struct half *half = post_unknown(warm_up, HALF_SEND, &send, false);
        if (send.site->traits & TRAIT_SYNCHRONOUS)
            arrput(warm_up->halves, half);
        else
            half_release(warm_up->job, half);
    }
    const struct operation receive = {.comm = envelope->comm,
                                      .in = channel,
                                      .member = envelope->destination,
                                      .source = envelope->source,
                                      .tag = (int)envelope->tag};
    for (uint64_t ordinal = channel->sent; ordinal < channel->received; ordinal++)
        arrput(warm_up->halves, post_unknown(warm_up, HALF_RECEIVE, &receive, false));
}

static void resume_collectives(struct job_warm_up *warm_up, struct communicator *comm)
{
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (const struct member *each = comm->members; each < comm->members + communicator_size(comm); each++) {
        least = each->collectives < least ? each->collectives : least;
        most = each->collectives > most ? each->collectives : most;
    }
    struct operation entry = {.comm = comm, .root = PEER_NOBODY};
    for (entry.ordinal = least; entry.ordinal < most; entry.ordinal++) {
        for (int member = 0; member < communicator_size(comm); member++) {
            if (comm->members[member].collectives <= entry.ordinal)
                continue;
            struct meeting *meeting = meeting_enter(warm_up->job, &entry);
            if (!meeting)
                return;
            for (enum order order = 0; order < ORDER_COUNT; order++)
                meeting_arrive(warm_up->job, meeting, member, order);
            meeting_settle(warm_up->job, meeting);
            if (meeting->entered == 1)
                arrput(warm_up->meetings, meeting);
            else
                meeting_release(meeting);
        }
    }
}

static int by_posting(const void *left, const void *right)
{
    uint64_t first = (*(struct operation *const *)left)->posted;
    uint64_t second = (*(struct operation *const *)right)->posted;
    return (first > second) - (first < second);
}

static int by_number(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

static void resume_transfers(const struct job_warm_up *warm_up, const struct track *track)
{
    struct operation **pending = pending_transfers(track->actor.process);
    FOR_EACH (receive, track->actor.process->abandoned) {
        if (!receive->in || receive->is_cancelled)
            communicator_doubt(receive->comm);
        arrput(pending, receive);
    }
    if (pending)
        qsort(pending, arrlenu(pending), sizeof(struct operation *), by_posting);
    FOR_EACH (each, pending) {
        struct operation *transfer = *each;
        bool is_withdrawn =
            track->withdrawn && bsearch(&transfer->posted, track->withdrawn, arrlenu(track->withdrawn),
                                        sizeof(uint64_t), by_number);
        if (is_withdrawn && transfer->out)
            communicator_doubt(transfer->comm);
        if (operation_receives(transfer) && !transfer->comm->is_uncertain)
            transfer->half = post_unknown(warm_up, HALF_RECEIVE, transfer, is_withdrawn);
    }
    FOR_EACH (receive, track->actor.process->abandoned) {
        if (receive->half)
            half_release(warm_up->job, receive->half);
        receive->half = NULL;
    }
    arrfree(pending);
}

static bool has_open_window(const struct job *job)
{
    for (ptrdiff_t i = 0; i < hmlen(job->comms); i++) {
        const struct communicator *comm = job->comms[i].value;
        if (comm->kind == OBJECT_WINDOW && comm->releases < communicator_size(comm))
            return true;
    }
    return false;
}

static void resume_clocks(struct job_warm_up *warm_up)
{
    struct job_history *job = warm_up->job;
    if (job->has_clocks && has_open_window(job->job)) {
        job->has_clocks = false;
        job->results.shortfall =
            "one-sided accesses and message races were not checked after a checkpoint at "
            "which a window was open";
    }
    for (int rank = 0; job->has_clocks && rank < job->job->size; rank++)
        clock_advance(&warm_up->past, NO_HOLDER, job->job->size, rank, TICK_OF_THE_PAST);
    for (struct track *track = job->tracks; track < job->tracks + job->job->size; track++) {
        track->actor.tick = TICK_OF_THE_PAST;
        track->actor.clock = clock_retain(warm_up->past);
    }
}

/* A rank's second thread may show itself only now, and would have given it a way on. */
static void resume_cycles(struct job_history *job)
{
    struct cycle_link **cycles = job->results.cycles;
    for (ptrdiff_t i = arrlen(cycles) - 1; i >= 0; i--) {
        bool stands = true;
        FOR_EACH (link, cycles[i])
            stands &= !job->tracks[link->party.rank].actor.is_threaded;
        FOR_EACH (link, stands ? cycles[i] : NULL) {
            if (link->is_optional)
                arrput(job->tracks[link->party.rank].unsafe_sites, link->party.site);
        }
        if (!stands) {
            arrfree(cycles[i]);
            arrdel(cycles, i);
        }
    }
}

static struct job_warm_up resume_job(struct job_history *job)
{
    struct job_warm_up warm_up = {.job = job, .earlier_races = arrlenu(job->results.races)};
    resume_cycles(job);
    resume_clocks(&warm_up);
    for (ptrdiff_t i = 0; i < arrlen(job->job->channels); i++) {
        if (!job->job->channels[i]->envelope.comm->is_uncertain)
            resume_channel(&warm_up, job->job->channels[i]);
    }
    for (ptrdiff_t i = 0; i < hmlen(job->job->comms); i++)
        resume_collectives(&warm_up, job->job->comms[i].value);
    warm_up.excuse = half_create(job->tracks, HALF_PROBE, &(struct operation){.comm = job->job->world}, 0);
    for (struct track *track = job->tracks; track < job->tracks + job->job->size; track++) {
        arrput(track->presumed_buffered, half_retain(warm_up.excuse));
        if (track->actor.process)
            resume_transfers(&warm_up, track);
    }
    return warm_up;
}

static bool is_followed(const struct job_history *job)
{
    for (const struct track *track = job->tracks; track < job->tracks + job->job->size; track++) {
        if (track->actor.process)
            return true;
    }
    return false;
}

struct warm_up *history_resume(struct mpi_model *model)
{
    struct warm_up *warm_up = NEW(struct warm_up);
    for (ptrdiff_t i = 0; i < arrlen(model->jobs); i++) {
        struct job_history *job = history_job(model->history, i, false);
        if (job && is_followed(job))
            arrput(warm_up->jobs, resume_job(job));
        else if (job)
            job->results.shortfall = "type signatures, potential deadlocks and races were not checked while "
                                     "the record of a rank was incomplete";
    }
    warm_up_follow(&warm_up);
    return warm_up;
}

static bool half_has_its_end(const struct half *half, enum order order)
{
    if (half->envelope.comm->is_uncertain)
        return true;
    return half->kind == HALF_SEND ? half->is_taken[order] : half->send && half->send->is_posted[order];
}

static bool has_caught_up(struct job_warm_up *warm_up)
{
    enum order last = warm_up->job->has_clocks ? ORDER_CAUSAL : ORDER_UNBUFFERED;
    while (arrlen(warm_up->halves) > 0 && half_has_its_end(arrlast(warm_up->halves), ORDER_UNBUFFERED) &&
           half_has_its_end(arrlast(warm_up->halves), last))
        half_release(warm_up->job, arrpop(warm_up->halves));
    while (arrlen(warm_up->meetings) > 0 &&
           meeting_absentee(arrlast(warm_up->meetings), ORDER_UNBUFFERED) == NOBODY_AWAITED &&
           meeting_absentee(arrlast(warm_up->meetings), last) == NOBODY_AWAITED)
        meeting_release(arrpop(warm_up->meetings));
    return arrlen(warm_up->halves) == 0 && arrlen(warm_up->meetings) == 0;
}

static void drop_new_races(const struct job_warm_up *warm_up)
{
    struct history_results dropped = {0};
    while (arrlenu(warm_up->job->results.races) > warm_up->earlier_races)
        arrput(dropped.races, arrpop(warm_up->job->results.races));
    history_results_free(&dropped);
}

static void forget_wildcards(struct job_history *job)
{
    for (struct track *track = job->tracks; track < job->tracks + job->job->size; track++) {
        choices_forget(track);
        FOR_EACH (wildcard, track->cursors[ORDER_CAUSAL].open_wildcards)
            (*wildcard)->tick = (*wildcard)->matched_tick = TICK_OF_THE_PAST;
    }
}

static void job_warm_up_free(struct job_warm_up *warm_up)
{
    FOR_EACH (half, warm_up->halves)
        half_release(warm_up->job, *half);
    FOR_EACH (meeting, warm_up->meetings)
        meeting_release(*meeting);
    arrfree(warm_up->halves);
    arrfree(warm_up->meetings);
    half_release(warm_up->job, warm_up->excuse);
    clock_release(warm_up->past);
}

void warm_up_follow(struct warm_up **warm_up)
{
    struct job_warm_up *jobs = *warm_up ? (*warm_up)->jobs : NULL;
    for (ptrdiff_t i = arrlen(jobs) - 1; i >= 0; i--) {
        drop_new_races(&jobs[i]);
        if (!has_caught_up(&jobs[i]))
            continue;
        forget_wildcards(jobs[i].job);
        jobs[i].excuse->is_taken[ORDER_UNBUFFERED] = true;
        job_warm_up_free(&jobs[i]);
        arrdelswap(jobs, i);
    }
    if (arrlen(jobs) == 0) {
        warm_up_destroy(*warm_up);
        *warm_up = NULL;
    }
}

void warm_up_destroy(struct warm_up *warm_up)
{
    if (!warm_up)
        return;
    FOR_EACH (job, warm_up->jobs)
        job_warm_up_free(job);
    arrfree(warm_up->jobs);
    free(warm_up);
}
