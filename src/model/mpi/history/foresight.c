#include "model/mpi/history/foresight.h"

#include "base/sorted_numbers.h"
#include "model/mpi/history/halves.h"
#include "model/mpi/history/pending.h"
#include "model/mpi/requests.h"

struct rank_foresight {
    size_t withdrawals_seen; /* of the live replay's */
    uint64_t *withdrawn;     /* a sorted vector, which replaces the track's own once there is more to tell */
};

struct job_foresight {
    struct job_history *history; /* NULL if the job is left out */
    bool can_be_followed;
    bool needs_clocks;
    bool is_final;                /* the live replay has ended, and has nothing more to tell */
    struct rank_foresight *ranks; /* a vector, if it is followed */
};

struct foresight {
    struct mpi_model *past;
    struct mpi_model *live;
    struct job_foresight *jobs; /* a vector */
};

struct foresight *foresight_create(struct mpi_model *past, struct mpi_model *live)
{
    struct foresight *foresight = NEW(struct foresight);
    *foresight = (struct foresight){past, live, NULL};
    return foresight;
}

void foresight_destroy(struct foresight *foresight)
{
    if (!foresight)
        return;
    FOR_EACH (job, foresight->jobs) {
        FOR_EACH (rank, job->ranks)
            arrfree(rank->withdrawn);
        arrfree(job->ranks);
    }
    arrfree(foresight->jobs);
    free(foresight);
}

void foresight_note_jobs(struct foresight *foresight)
{
    for (ptrdiff_t i = arrlen(foresight->jobs);
         i < arrlen(foresight->past->jobs) && i < arrlen(foresight->live->jobs); i++) {
        const struct job *live = foresight->live->jobs[i];
        struct job_foresight job = {.history = history_job(foresight->past->history, i, false),
                                    .can_be_followed = history_can_follow(live),
                                    .needs_clocks = live->needs_clocks};
        for (int rank = 0; job.history && rank < live->size; rank++)
            arrput(job.ranks, ((struct rank_foresight){arrlenu(live->processes[rank]->withdrawn), NULL}));
        arrput(foresight->jobs, job);
    }
}

static void leave_line(struct track *track, struct half *receive)
{
    if (!receive->is_in_line) {
        for (size_t i = track->unlined_passed; i < arrlenu(track->unlined); i++) {
            if (track->unlined[i] == receive) {
                arrdel(track->unlined, i);
                half_release(track->job, receive);
                return;
            }
        }
        return;
    }
    const struct envelope *envelope = &receive->envelope;
    struct channel *channel =
        channel_for(envelope->comm, envelope->source, envelope->destination, (int)envelope->tag);
    struct half *before = NULL;
    for (struct half *half = channel->first_unpaired; half != receive; half = half->next)
        before = half;
    *(before ? &before->next : &channel->first_unpaired) = receive->next;
    if (channel->last_unpaired == receive)
        channel->last_unpaired = before;
    receive->is_in_line = false;
    half_release(track->job, receive);
}

/* The usual case, a receive that waited in vain until the end, has changed nothing yet. */
static bool withdraw_late(struct track *track, const struct operation *transfer)
{
    struct half *receive = transfer->half;
    if (transfer->out || (receive && receive->send))
        return false;
    if (!receive)
        return true;
    bool was_kept_open = receive->wanted_source == PEER_ANY || receive->wanted_tag == TAG_ANY;
    leave_line(track, receive);
    receive->is_withdrawn = true;
    for (enum order order = 0; order < ORDER_COUNT && !was_kept_open; order++) {
        if (receive->is_posted[order])
            half_post(track, receive, order);
    }
    return true;
}

static void tell_of_withdrawal(struct track *track, struct rank_foresight *rank, uint64_t posted)
{
    if (track->withdrawn != rank->withdrawn) {
        FOR_EACH (known, track->withdrawn)
            arrput(rank->withdrawn, *known);
    }
    if (track->withdrawn_passed > 0 && 2 * track->withdrawn_passed >= arrlenu(rank->withdrawn)) {
        arrdeln(rank->withdrawn, 0, track->withdrawn_passed);
        track->withdrawn_passed = 0;
    }
    sorted_insert(&rank->withdrawn, posted);
    track->withdrawn = rank->withdrawn;
}

static bool update_withdrawals(struct track *track, struct rank_foresight *rank,
                               const struct mpi_process *live)
{
    const struct mpi_process *past = track->actor.process;
    struct operation **pending = NULL;
    bool is_sound = true;
    for (; is_sound && rank->withdrawals_seen < arrlenu(live->withdrawn); rank->withdrawals_seen++) {
        uint64_t posted = live->withdrawn[rank->withdrawals_seen];
        if (!past || posted > past->receives_posted) {
            tell_of_withdrawal(track, rank, posted);
            continue;
        }
        pending = pending ? pending : pending_transfers(past);
        is_sound = false;
        FOR_EACH (transfer, pending)
            is_sound |= (*transfer)->posted == posted && withdraw_late(track, *transfer);
    }
    arrfree(pending);
    return is_sound;
}

/* Otherwise a stream only waits for a sibling whose events are on their way. */
static bool has_lost_events(const struct job *live)
{
    for (int rank = 0; rank < live->size; rank++) {
        const struct mpi_process *process = live->processes[rank];
        if (process->process->is_unrecorded || process_is_cut_off(process->process) ||
            process->lost_withdrawn)
            return true;
    }
    return false;
}

static bool update_job(struct job_foresight *job, const struct job *live, bool run_is_over)
{
    if (!job->history)
        return job->can_be_followed || !history_can_follow(live);
    if ((run_is_over ? !history_can_follow(live) : has_lost_events(live)) ||
        job->needs_clocks != live->needs_clocks)
        return false;
    for (int rank = 0; rank < live->size; rank++) {
        struct track *track = &job->history->tracks[rank];
        if (track->actor.is_threaded != history_takes_for_threaded(live->processes[rank]) ||
            !update_withdrawals(track, &job->ranks[rank], live->processes[rank]))
            return false;
    }
    return true;
}

bool foresight_update(struct foresight *foresight, bool run_is_over)
{
    for (ptrdiff_t i = 0; i < arrlen(foresight->jobs); i++) {
        struct job_foresight *job = &foresight->jobs[i];
        if (!job->is_final && !update_job(job, foresight->live->jobs[i], run_is_over))
            return false;
        job->is_final = run_is_over;
    }
    return true;
}

static void forget_withdrawals(struct mpi_process *past, struct mpi_process *live)
{
    struct {
        uint64_t key;
        bool value;
    } *open = NULL;
    struct operation **pending = pending_transfers(past);
    FOR_EACH (transfer, pending)
        hmput(open, (*transfer)->posted, true);
    size_t kept = 0;
    FOR_EACH (posted, live->withdrawn) {
        if (*posted > past->receives_posted || hmget(open, *posted))
            live->withdrawn[kept++] = *posted;
    }
    arrsetlen(live->withdrawn, kept);
    arrfree(past->withdrawn);
    arrfree(pending);
    hmfree(open);
}

void foresight_forget_passed(struct foresight *foresight)
{
    for (ptrdiff_t i = 0; i < arrlen(foresight->jobs); i++) {
        const struct job *past = foresight->past->jobs[i];
        const struct job *live = foresight->live->jobs[i];
        for (int rank = 0; rank < live->size && past->size == live->size; rank++) {
            if (!past->processes[rank] || !live->processes[rank] || !live->processes[rank]->withdrawn)
                continue;
            forget_withdrawals(past->processes[rank], live->processes[rank]);
            if (foresight->jobs[i].history)
                foresight->jobs[i].ranks[rank].withdrawals_seen = arrlenu(live->processes[rank]->withdrawn);
        }
    }
}
