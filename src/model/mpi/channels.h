/* The messages of one communicator, sender, receiver and tag. */
#pragma once

#include "base/containers.h"
#include "model/mpi/world.h"

/* Finds or adds. A sweep frees channels that nothing refers to. */
struct channel *channel_for(struct communicator *comm, int source, int destination, int tag);

/* Drops those that are not marked, and unmarks the rest. Leaves room for `expected` new ones. */
void channels_keep_marked(struct job *job, size_t expected);
void channels_destroy(struct job *job);

void channel_start_run(struct channel *channel, const struct site *site, struct payload payload);

/* The channel's last run, if such a message would belong to it; else NULL. */
static inline struct send_run *channel_run_extended_by(const struct channel *channel, const struct site *site,
                                                       struct payload payload)
{
    struct send_run *last = arrlen(channel->runs) ? &arrlast(channel->runs) : NULL;
    bool is_alike = last && last->site == site && last->payload.count == payload.count &&
                    last->payload.datatype == payload.datatype;
    return is_alike ? last : NULL;
}

/* Returns the message's ordinal. */
static inline uint64_t channel_send(struct channel *channel, const struct site *site, struct payload payload)
{
    uint64_t ordinal = channel->sent++;
    struct send_run *last = channel_run_extended_by(channel, site, payload);
    if (last)
        last->end = channel->sent;
    else if (channel->sent > channel->received)
        channel_start_run(channel, site, payload);
    return ordinal;
}

/* Takes back a message whose send failed or was cancelled. */
void channel_retract(struct channel *channel, uint64_t ordinal);

static inline uint64_t channel_unreceived(const struct channel *channel)
{
    return channel->sent > channel->received ? channel->sent - channel->received : 0;
}

/* The run of a message that has been sent and not received. */
const struct send_run *channel_run_of(const struct channel *channel, uint64_t ordinal);
