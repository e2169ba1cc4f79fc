#include "model/mpi/history/halves.h"

#include "model/mpi/channels.h"
#include "model/mpi/communicators.h"
#include "model/mpi/history/conflicts.h"

enum {
    /* Bound the search for receives that no unresolved wildcard is in the way of, and the look ahead. */
    MOST_UNRESOLVED_PASSED = 64,
    MOST_ACTS_AHEAD = 1 << 21
};

struct half *half_create(struct track *track, enum half_kind kind, const struct operation *operation,
                         uint32_t stream)
{
    struct half *half = pool_take(&track->job->half_pool, sizeof *half);
    clear_in_pieces(half, sizeof *half);
    half->references = 1;
    half->kind = kind;
    half->site = operation->site;
    half->serial = ++track->last_serial;
    half->stream = stream;
    if (kind == HALF_SEND) {
        half->envelope = operation->out->envelope;
        half->payload = operation->sent;
    } else {
        half->envelope =
            (struct envelope){operation->comm, operation->tag, operation->source, operation->member};
        half->payload = operation->received;
        half->wanted_source = operation->source;
        half->wanted_tag = operation->tag;
    }
    operation->comm->pins++;
    return half;
}

void half_destroy(struct job_history *job, struct half *half)
{
    while (half) {
        struct half *send = half->send;
        half->envelope.comm->pins--;
        clock_release(half->clock);
        clock_release(half->taker_clock);
        pool_give_back(&job->half_pool, half);
        half = send && --send->references == 0 ? send : NULL;
    }
}

static void compare(struct job_history *job, const struct half *receive)
{
    const struct half *send = receive->send;
    if (send->payload.datatype != receive->payload.datatype || send->payload.count > receive->payload.count)
        conflict_check_message(job, send, receive);
}

void half_settle(struct job_history *job, struct half *receive)
{
    receive->is_settled = true;
    if (receive->send)
        compare(job, receive);
}

static void tell_send(struct job_history *job, const struct half *receive, enum order order)
{
    struct half *send = receive->send;
    if (receive->kind != HALF_RECEIVE)
        return;
    send->is_taken[order] = true;
    if (order == ORDER_CAUSAL && !(send->site->traits & TRAIT_SYNCHRONOUS))
        return;
    if (order == ORDER_CAUSAL) {
        send->taker_tick = receive->tick;
        send->taker_clock = clock_retain(receive->clock);
    }
    track_wake(member_track(job, send->envelope.comm, send->envelope.source), order);
}

static void pair(struct job_history *job, struct half *send, struct half *receive)
{
    receive->send = half_retain(send);
    send->is_received |= receive->kind == HALF_RECEIVE;
    for (enum order order = 0; order < ORDER_COUNT; order++) {
        if (receive->is_posted[order])
            tell_send(job, receive, order);
    }
    if (receive->is_settled)
        compare(job, receive);
}

/* The order in which threads reach the library is not the one in which they were logged. */
static void notice_rival_threads(struct job_history *job, struct channel *channel, const struct half *half)
{
    uint32_t *user = &channel->streams[half->kind != HALF_SEND];
    if (*user && *user != half->stream && hmgeti(job->contested, channel->envelope) < 0) {
        hmput(job->contested, channel->envelope, true);
        channel->envelope.comm->pins++;
        job->misses_order = true;
    }
    *user = half->stream;
}

static void drop_first(struct job_history *job, struct channel *channel)
{
    struct half *first = channel->first_unpaired;
    channel->first_unpaired = first->next;
    half_release(job, first);
}

/* A channel's line holds either sends, or receives and probes. */
static void join_line(struct track *track, struct channel *channel, struct half *half)
{
    struct job_history *job = track->job;
    half->is_in_line = true;
    if (track->actor.is_threaded)
        notice_rival_threads(job, channel, half);
    bool is_send = half->kind == HALF_SEND;
    for (struct half *other = channel->first_unpaired; other && (other->kind == HALF_SEND) != is_send;
         other = channel->first_unpaired) {
        bool is_probe = other->kind == HALF_PROBE;
        pair(job, is_send ? half : other, is_send ? other : half);
        if (half->kind != HALF_PROBE)
            drop_first(job, channel);
        if (!is_probe)
            return;
    }
    half->next = NULL;
    *(channel->first_unpaired ? &channel->last_unpaired->next : &channel->first_unpaired) = half_retain(half);
    channel->last_unpaired = half;
}

void half_line_up(struct track *track, struct half *half, struct channel *channel)
{
    if (half->kind == HALF_SEND || (channel && arrlenu(track->unlined) == track->unlined_passed))
        join_line(track, channel, half);
    else
        arrput(track->unlined, half_retain(half));
}

static bool is_behind(struct half *const *earlier, size_t count, const struct half *receive)
{
    for (size_t i = 0; i < count; i++) {
        const struct envelope *theirs = &earlier[i]->envelope;
        bool is_same_channel = memcmp(theirs, &receive->envelope, sizeof *theirs) == 0;
        if (half_is_resolved(earlier[i]) ? is_same_channel : half_accepts(earlier[i], &receive->envelope))
            return true;
    }
    return false;
}

void track_line_up(struct track *track)
{
    struct half *staying[MOST_UNRESOLVED_PASSED];
    size_t stay_count = 0;
    size_t next = track->unlined_passed;
    for (; next < arrlenu(track->unlined) && stay_count < MOST_UNRESOLVED_PASSED; next++) {
        struct half *half = track->unlined[next];
        const struct envelope *envelope = &half->envelope;
        bool is_followed = !envelope->comm->is_uncertain;
        if (is_followed && (!half_is_resolved(half) || is_behind(staying, stay_count, half))) {
            staying[stay_count++] = half;
            continue;
        }
        if (is_followed)
            join_line(
                track,
                channel_for(envelope->comm, envelope->source, envelope->destination, (int)envelope->tag),
                half);
        half_release(track->job, half);
    }
    track->unlined_passed = next - stay_count;
    for (size_t i = 0; i < stay_count; i++)
        track->unlined[track->unlined_passed + i] = staying[i];
    if (track->unlined_passed > 0 && 2 * track->unlined_passed >= arrlenu(track->unlined)) {
        arrdeln(track->unlined, 0, track->unlined_passed);
        track->unlined_passed = 0;
    }
}

static struct channel *channel_too_long_for(const struct job *job, const struct half *receive)
{
    for (ptrdiff_t i = 0; i < arrlen(job->channels); i++) {
        struct channel *channel = job->channels[i];
        const struct half *send = channel->first_unpaired;
        if (send && send->kind == HALF_SEND && send->envelope.destination == receive->envelope.destination &&
            half_accepts(receive, &send->envelope) &&
            payload_bytes(send->payload, 0) > payload_bytes(receive->payload, UINT32_MAX))
            return channel;
    }
    return NULL;
}

void track_guess_truncated(struct track *track)
{
    for (size_t i = track->unlined_passed; i < arrlenu(track->unlined); i++) {
        struct half *receive = track->unlined[i];
        const struct channel *channel = receive->kind == HALF_RECEIVE && !half_is_resolved(receive)
                                            ? channel_too_long_for(track->job->job, receive)
                                            : NULL;
        if (channel) {
            conflict_check_message(track->job, channel->first_unpaired, receive);
            return;
        }
    }
}

void halves_destroy(struct job_history *job)
{
    for (ptrdiff_t i = 0; i < arrlen(job->job->channels); i++) {
        while (job->job->channels[i]->first_unpaired)
            drop_first(job, job->job->channels[i]);
    }
    for (struct track *track = job->tracks; track < job->tracks + job->job->size; track++) {
        for (size_t i = track->unlined_passed; i < arrlenu(track->unlined); i++)
            half_release(job, track->unlined[i]);
        arrfree(track->unlined);
        FOR_EACH (send, track->presumed_buffered)
            half_release(job, *send);
        arrfree(track->presumed_buffered);
        for (enum order order = 0; order < ORDER_COUNT; order++) {
            FOR_EACH (half, track->cursors[order].open_wildcards)
                half_release(job, *half);
            arrfree(track->cursors[order].open_wildcards);
        }
    }
    pool_free(&job->half_pool);
}

static bool is_kept_open(const struct half *half)
{
    return half->kind == HALF_RECEIVE &&
           (half->wanted_source == PEER_ANY || half->wanted_tag == TAG_ANY || half->is_withdrawn);
}

void half_post(struct track *track, struct half *half, enum order order)
{
    half->is_posted[order] = true;
    if (half->kind == HALF_SEND)
        track_wake(member_track(track->job, half->envelope.comm, half->envelope.destination), order);
    else if (half->send)
        tell_send(track->job, half, order);
    if (is_kept_open(half)) {
        half->open_index[order] = arrlenu(track->cursors[order].open_wildcards);
        arrput(track->cursors[order].open_wildcards, half_retain(half));
    }
}

int half_await_send(struct track *track, struct half *receive, enum order order)
{
    struct communicator *comm = receive->envelope.comm;
    if (!receive->is_in_line && !receive->is_withdrawn)
        track_line_up(track);
    if (receive->is_withdrawn || (comm->is_uncertain && !receive->send))
        return NOBODY_AWAITED;
    if (receive->is_in_line)
        return receive->send && receive->send->is_posted[order] ? NOBODY_AWAITED
                                                                : comm->ranks[receive->envelope.source];
    if (!track->has_no_more_log && arrlen(track->acts) < MOST_ACTS_AHEAD)
        return LOG_AWAITED;
    communicator_doubt(comm);
    if (!track->has_no_more_log)
        track->job->results.shortfall =
            "a wildcard receive stayed open for too long to tell which messages "
            "later receives took, so its communicator was not checked from there on";
    return NOBODY_AWAITED;
}

void half_close(struct track *track, struct half *receive, enum order order)
{
    if (!is_kept_open(receive))
        return;
    struct half **open = track->cursors[order].open_wildcards;
    arrlast(open)->open_index[order] = receive->open_index[order];
    arrdelswap(open, receive->open_index[order]);
    half_release(track->job, receive);
}
