/* The messages of one communicator, sender, receiver and tag. */
#pragma once

#include "base/containers.h"
#include "model/mpi/world.h"

/* Finds or adds. A sweep frees channels that nothing refers to. */
struct channel *channel_for(struct communicator *comm, int source, int destination, int tag);

/* Drops those that are neither marked nor open. It unmarks the rest, and marks their communicators. Leaves
 * room for as many again, and `expected` more. */
void channels_sweep(struct job *job, size_t expected);
void channels_destroy(struct job *job);

/* Moves the last run to the earlier ones. */
void channel_shelve_run(struct channel *channel);

/* Whether such a message would belong to the channel's last run. */
static inline bool channel_run_goes_on(const struct channel *channel, const struct site *site,
                                       struct payload payload)
{
    const struct send_run *last = &channel->last_run;
    return last->site == site && last->payload.count == payload.count &&
           last->payload.datatype == payload.datatype;
}

/* Returns the message's ordinal. */
static inline uint64_t channel_send(struct channel *channel, const struct site *site, struct payload payload)
{
    uint64_t ordinal = channel->sent++;
    if (channel_run_goes_on(channel, site, payload)) {
        channel->last_run.end = channel->sent;
    } else if (channel->sent > channel->received) {
        if (channel->last_run.site)
            channel_shelve_run(channel);
        channel->last_run = (struct send_run){site, payload, channel->sent};
    }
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
