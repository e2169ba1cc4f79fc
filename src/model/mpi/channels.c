#include "model/mpi/channels.h"

/* A program with ever new tags makes a channel for each message, which a general map is too slow for. */
enum {
    LEAST_BUCKETS = 64,
    BUCKETS_PER_CHANNEL = 4,
    TAGS_IN_A_ROW = 7, /* odd, so that all buckets are used */
    HALF_WORD_BITS = 32
};

/* Neighbours that do alike, and tags that follow one another, get buckets close together. */
static struct channel **bucket_of(const struct job *job, const struct envelope *envelope)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t tag = (uint64_t)envelope->tag;
    uint64_t hash = envelope->comm->id * golden_ratio;
    hash = (hash + (uint64_t)(envelope->source - envelope->destination)) * golden_ratio;
    hash = ((hash >> HALF_WORD_BITS ^ hash) + tag / TAGS_IN_A_ROW) * golden_ratio;
    hash = (hash >> HALF_WORD_BITS) + (uint64_t)envelope->destination * TAGS_IN_A_ROW + tag % TAGS_IN_A_ROW;
    return &job->channel_buckets[hash & (arrlenu(job->channel_buckets) - 1)];
}

static void put_in_bucket(struct job *job, struct channel *channel)
{
    struct channel **bucket = bucket_of(job, &channel->envelope);
    channel->next = *bucket;
    *bucket = channel;
}

static void fill_buckets(struct job *job, size_t count)
{
    arrsetlen(job->channel_buckets, count);
    FOR_EACH (bucket, job->channel_buckets)
        *bucket = NULL;
    FOR_EACH (channel, job->channels)
        put_in_bucket(job, *channel);
}

struct channel *channel_for(struct communicator *comm, int source, int destination, int tag)
{
    struct job *job = comm->job;
    struct envelope envelope = {comm, tag, source, destination};
    if (BUCKETS_PER_CHANNEL * arrlenu(job->channels) >= arrlenu(job->channel_buckets))
        fill_buckets(job, job->channel_buckets ? 2 * arrlenu(job->channel_buckets) : LEAST_BUCKETS);
    for (struct channel *known = *bucket_of(job, &envelope); known; known = known->next) {
        const struct envelope *theirs = &known->envelope;
        if (theirs->tag == tag && theirs->source == source && theirs->destination == destination &&
            theirs->comm == comm)
            return known;
    }
    struct channel *channel = job->spare_channels ? job->spare_channels : NEW(struct channel);
    job->spare_channels = channel->next;
    *channel = (struct channel){.envelope = envelope, .runs = channel->runs};
    ARRAY_CLEAR(channel->runs);
    arrput(job->channels, channel);
    put_in_bucket(job, channel);
    return channel;
}

void channels_keep_marked(struct job *job, size_t expected)
{
    size_t kept = 0;
    FOR_EACH (each, job->channels) {
        struct channel *channel = *each;
        if (channel->is_marked) {
            channel->is_marked = false;
            job->channels[kept++] = channel;
        } else {
            channel->next = job->spare_channels;
            job->spare_channels = channel;
        }
    }
    arrsetlen(job->channels, kept);
    size_t buckets = LEAST_BUCKETS;
    while (buckets <= BUCKETS_PER_CHANNEL * (kept + expected))
        buckets *= 2;
    fill_buckets(job, buckets);
}

static void channel_destroy(struct channel *channel)
{
    arrfree(channel->runs);
    free(channel);
}

void channels_destroy(struct job *job)
{
    FOR_EACH (channel, job->channels)
        channel_destroy(*channel);
    while (job->spare_channels) {
        struct channel *channel = job->spare_channels;
        job->spare_channels = channel->next;
        channel_destroy(channel);
    }
    arrfree(job->channels);
    arrfree(job->channel_buckets);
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
