/* Pairs sends with receives. MPI matches both in posting order within a channel, so a receive has its place
 * as soon as no earlier wildcard, whose match is still unknown, could have taken that place. */
#pragma once

#include "model/mpi/history/records.h"

/* Returns one reference. */
struct half *half_create(struct track *track, enum half_kind kind, const struct operation *operation,
                         uint32_t stream);

void half_destroy(struct job_history *job, struct half *half);

static inline struct half *half_retain(struct half *half)
{
    half->references++;
    return half;
}

static inline void half_release(struct job_history *job, struct half *half)
{
    if (--half->references == 0)
        half_destroy(job, half);
}

static inline bool half_is_resolved(const struct half *half)
{
    return half->envelope.source != PEER_ANY && half->envelope.tag != TAG_ANY;
}

/* Whether a receive would take a message with this envelope. */
static inline bool half_accepts(const struct half *receive, const struct envelope *envelope)
{
    return receive->envelope.comm == envelope->comm &&
           (receive->wanted_source == PEER_ANY || receive->wanted_source == envelope->source) &&
           (receive->wanted_tag == TAG_ANY || receive->wanted_tag == envelope->tag);
}

/* `channel` is NULL for a wildcard that has not yet matched. */
void half_line_up(struct track *track, struct half *half, struct channel *channel);

/* Gives their places to all the track's receives that can have them by now. */
void track_line_up(struct track *track);

/* Compares the payloads, now or when the send is known. */
void half_settle(struct job_history *job, struct half *receive);

/* For a rank that died of a message that was too long: finds the one that its pending wildcard took. */
void track_guess_truncated(struct track *track);

/* Drops the references of the job's channels and of its receives that never got a place. */
void halves_destroy(struct job_history *job);

/* An order has come to a half's posting. */
void half_post(struct track *track, struct half *half, enum order order);

/* An order has come to a receive's completion. Returns the rank that has yet to send, LOG_AWAITED, or
 * NOBODY_AWAITED; then `send` is NULL if nobody can tell what it matched. */
int half_await_send(struct track *track, struct half *receive, enum order order);

/* And has gone past it. */
void half_close(struct track *track, struct half *receive, enum order order);
