#include "model/mpi/channels.h"

struct channel *channel_for(struct communicator *comm, int source, int destination, int tag)
{
    struct envelope envelope = {comm, tag, source, destination};
    struct channel *channel = hmget(comm->job->channels, envelope);
    if (!channel) {
        channel = NEW(struct channel);
        channel->envelope = envelope;
        hmput(comm->job->channels, envelope, channel);
    }
    return channel;
}

void channel_destroy(struct channel *channel)
{
    arrfree(channel->runs);
    free(channel);
}

static size_t runs_before(const struct channel *channel, uint64_t ordinal)
{
    size_t low = 0;
    size_t high = arrlenu(channel->runs);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (channel->runs[middle].end <= ordinal)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void channel_start_run(struct channel *channel, const struct site *site, struct payload payload)
{
    if (channel->runs && arrlenu(channel->runs) == arrcap(channel->runs)) {
        size_t spent = runs_before(channel, channel->received);
        if (2 * spent >= arrlenu(channel->runs))
            arrdeln(channel->runs, 0, spent);
    }
    arrput(channel->runs, ((struct send_run){site, payload, channel->sent}));
}

void channel_retract(struct channel *channel, uint64_t ordinal)
{
    if (ordinal + 1 != channel->sent) {
        /* Later messages keep their ordinals, so it leaves from the front: the count is right either way. */
        channel->received++;
        return;
    }
    channel->sent--;
    size_t count = arrlenu(channel->runs);
    if (count == 0 || channel->runs[count - 1].end <= channel->sent)
        return;
    channel->runs[count - 1].end = channel->sent;
    if (count > 1 && channel->runs[count - 2].end == channel->sent)
        arrdel(channel->runs, count - 1);
}

const struct send_run *channel_run_of(const struct channel *channel, uint64_t ordinal)
{
    return &channel->runs[runs_before(channel, ordinal)];
}
