/* The order in which MPI buffers no message and every collective synchronises.
 *
 * MPI may do either for any one call, so letting a wait pass keeps the execution legal. A cycle is a proof
 * only if no rank in it had another way on: a wildcard, a test, a wait for any or a second thread. */
#include "model/mpi/communicators.h"
#include "model/mpi/history/halves.h"
#include "model/mpi/history/meetings.h"
#include "model/mpi/history/rules.h"

enum {
    MAX_CYCLES = 4096
};

static bool is_known_unsafe(const struct track *track, const struct site *site)
{
    FOR_EACH (unsafe, track->unsafe_sites) {
        if (*unsafe == site)
            return true;
    }
    return false;
}

static void forget_taken(struct track *track)
{
    size_t kept = 0;
    FOR_EACH (send, track->presumed_buffered) {
        if ((*send)->is_taken[ORDER_UNBUFFERED])
            half_release(track->job, *send);
        else
            track->presumed_buffered[kept++] = *send;
    }
    arrsetlen(track->presumed_buffered, kept);
}

/* Without buffering the rank would have gone another way here, so where it waits next proves nothing until
 * this message has found its receive. */
static void presume_buffered(struct track *track, struct half *send)
{
    if (arrlenu(track->presumed_buffered) == arrcap(track->presumed_buffered))
        forget_taken(track);
    arrput(track->presumed_buffered, half_retain(send));
}

static int await_receiver(struct track *track, const struct act *act)
{
    struct half *send = act->half;
    const struct communicator *comm = send->envelope.comm;
    if (send->is_taken[ORDER_UNBUFFERED] || (send->site->traits & TRAIT_BUFFERED) || comm->is_uncertain)
        return NOBODY_AWAITED;
    bool may_be_buffered = !(send->site->traits & TRAIT_SYNCHRONOUS);
    if (may_be_buffered && act->has_choice)
        presume_buffered(track, send);
    if (may_be_buffered &&
        (act->has_choice || track->actor.is_threaded || is_known_unsafe(track, send->site)))
        return NOBODY_AWAITED;
    return comm->ranks[send->envelope.destination];
}

static const struct site *collective_site(const struct act *act)
{
    const struct site *started = act->meeting->members[act->member].contribution.site;
    return started ? started : act->call;
}

/* Libraries return at once from such a call, and it has no size that could grow. */
static bool moves_no_data(const struct act *act)
{
    const struct contribution *part = &act->meeting->members[act->member].contribution;
    return part->site && act->meeting->comm->kind != OBJECT_FILE && part->sent.count == 0 &&
           part->received.count == 0;
}

static int await_members(const struct track *track, const struct act *act)
{
    int absentee = meeting_absentee(act->meeting, ORDER_UNBUFFERED);
    const struct site *site = collective_site(act);
    bool may_pass = (site->traits & TRAIT_NEIGHBOURS) || moves_no_data(act) || is_known_unsafe(track, site);
    return may_pass ? NOBODY_AWAITED : absentee;
}

static int take(struct track *track, const struct act *act, bool must_pass)
{
    int awaited = NOBODY_AWAITED;
    if (act->kind == ACT_POST)
        half_post(track, act->half, ORDER_UNBUFFERED);
    else if (act->kind == ACT_ARRIVE)
        meeting_arrive(track->job, act->meeting, act->member, ORDER_UNBUFFERED);
    else if (act->kind == ACT_DEPART)
        awaited = await_members(track, act);
    else if (act->kind == ACT_AWAIT && act->half->kind == HALF_SEND)
        awaited = await_receiver(track, act);
    else if (act->kind == ACT_AWAIT)
        awaited = half_await_send(track, act->half, ORDER_UNBUFFERED);
    if (awaited != NOBODY_AWAITED && !must_pass)
        return awaited;
    if (act->kind == ACT_AWAIT)
        half_close(track, act->half, ORDER_UNBUFFERED);
    return NOBODY_AWAITED;
}

/* Whether a receive that is posted by now could take the message in place of the one that it took in the run.
 */
static bool has_other_taker(const struct track *receiver, const struct half *send)
{
    FOR_EACH (each, receiver->cursors[ORDER_UNBUFFERED].open_wildcards) {
        const struct half *receive = *each;
        if (half_accepts(receive, &send->envelope) &&
            !(receive->send && receive->send->is_posted[ORDER_UNBUFFERED]))
            return true;
    }
    for (size_t i = receiver->unlined_passed; i < arrlenu(receiver->unlined); i++) {
        if (receiver->unlined[i]->is_posted[ORDER_UNBUFFERED] &&
            half_accepts(receiver->unlined[i], &send->envelope))
            return true;
    }
    return false;
}

static bool has_other_sender(const struct track *track, const struct half *receive)
{
    const struct communicator *comm = receive->envelope.comm;
    int senders =
        communicator_peers(comm, receive->envelope.destination).count - !communicator_is_inter(comm);
    if (receive->wanted_source == PEER_ANY && senders > 1)
        return true;
    /* An earlier wildcard that took a later message would leave this one's to it. */
    FOR_EACH (each, track->cursors[ORDER_UNBUFFERED].open_wildcards) {
        if ((*each)->serial < receive->serial && half_accepts(*each, &receive->envelope))
            return true;
    }
    return false;
}

static bool has_way_on(struct track *track)
{
    forget_taken(track);
    const struct act *act = track_act(track, ORDER_UNBUFFERED);
    if (act->has_choice || track->actor.is_threaded || arrlen(track->presumed_buffered) > 0)
        return true;
    if (act->kind == ACT_DEPART)
        return false;
    const struct envelope *envelope = &act->half->envelope;
    if (act->half->kind == HALF_SEND)
        return has_other_taker(member_track(track->job, envelope->comm, envelope->destination), act->half);
    return has_other_sender(track, act->half);
}

/* Whether the data flow alone makes the member wait for that rank. */
static bool must_wait_in(const struct act *act, int awaited)
{
    const struct meeting *meeting = act->meeting;
    unsigned traits = collective_site(act)->traits;
    if (communicator_is_inter(meeting->comm))
        return false;
    return (traits & TRAIT_ALL_NEED_ALL) ||
           ((traits & TRAIT_ROOT_NEEDS_ALL) && meeting->root == act->member) ||
           ((traits & TRAIT_ALL_NEED_ROOT) && meeting->root >= 0 &&
            meeting->comm->ranks[meeting->root] == awaited);
}

static struct cycle_link link_of(const struct track *track)
{
    const struct act *act = track_act(track, ORDER_UNBUFFERED);
    if (act->kind == ACT_DEPART)
        return (struct cycle_link){.reason = HELD_BY_MEMBER,
                                   .party = {.site = collective_site(act), .rank = track->rank},
                                   .call = act->call,
                                   .comm = act->meeting->comm,
                                   .is_optional =
                                       !must_wait_in(act, track->cursors[ORDER_UNBUFFERED].awaited)};
    const struct half *half = act->half;
    bool is_send = half->kind == HALF_SEND;
    return (struct cycle_link){.reason = is_send ? HELD_BY_RECEIVER : HELD_BY_SENDER,
                               .party = {half->site, track->rank, half->payload},
                               .call = act->call,
                               .comm = half->envelope.comm,
                               .tag = (int)half->envelope.tag,
                               .is_optional = is_send && !(half->site->traits & TRAIT_SYNCHRONOUS)};
}

static void keep_cycle(struct track *const *cycle)
{
    struct job_history *job = cycle[0]->job;
    struct cycle_link *links = NULL;
    FOR_EACH (track, cycle) {
        struct cycle_link link = link_of(*track);
        if (link.reason == HELD_BY_RECEIVER)
            arrput(job->cycle_sends,
                   ((struct cycle_send){arrlenu(job->results.cycles),
                                        half_retain(track_act(*track, ORDER_UNBUFFERED)->half)}));
        ((struct communicator *)link.comm)->pins++;
        if (link.is_optional)
            arrput((*track)->unsafe_sites, link.party.site);
        arrput(links, link);
    }
    arrput(job->results.cycles, links);
}

void cycles_drop_unreceived(struct job_history *job)
{
    struct cycle_link **cycles = job->results.cycles;
    FOR_EACH (each, job->cycle_sends) {
        if (!each->send->is_received)
            arrfree(cycles[each->cycle]);
        half_release(job, each->send);
    }
    arrfree(job->cycle_sends);
    for (ptrdiff_t i = arrlen(cycles) - 1; i >= 0; i--) {
        if (!cycles[i])
            arrdel(cycles, i);
    }
}

/* A buffered send is the likeliest way in which the run went on. */
static struct track *break_cycle(struct track *const *cycle)
{
    struct track *passing = NULL;
    bool passing_sends = false;
    bool is_proof = true;
    FOR_EACH (track, cycle) {
        struct cycle_link link = link_of(*track);
        is_proof = is_proof && !has_way_on(*track);
        if (link.is_optional && !passing_sends) {
            passing = *track;
            passing_sends = link.reason == HELD_BY_RECEIVER;
        }
    }
    if (passing && is_proof && arrlen(passing->job->results.cycles) < MAX_CYCLES)
        keep_cycle(cycle);
    else if (passing_sends)
        presume_buffered(passing, track_act(passing, ORDER_UNBUFFERED)->half);
    return passing ? passing : cycle[0];
}

bool unbuffered_excuse_wait(struct track *track)
{
    struct cycle_link link = link_of(track);
    if (link.is_optional && link.reason == HELD_BY_RECEIVER)
        presume_buffered(track, track_act(track, ORDER_UNBUFFERED)->half);
    return link.is_optional;
}

const struct order_rules UNBUFFERED_RULES = {take, break_cycle};
