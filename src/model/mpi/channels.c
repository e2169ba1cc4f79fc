#include "model/mpi/channels.h"

#include "base/cache.h"

/* A program with ever new tags makes a channel for each message, which a general map is too slow for. */
enum {
    LEAST_BUCKETS = 64,
    BUCKETS_PER_CHANNEL = 4,
    /* Of a tag, those that choose a place in a row of buckets. With many ranks, long rows would stay empty.
     */
    ROW_BITS = 7,
    ROW_BITS_OF_LARGE_JOB = 2,
    MOST_RANKS_OF_SMALL_JOB = 64,
    HALF_WORD_BITS = 32,
    CHANNELS_AHEAD = 8
};

/* Neighbours that do alike, and tags that follow one another, get buckets close together. */
static inline struct channel **bucket_of(const struct job *job, const struct envelope *envelope)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    unsigned row_bits = job->size > MOST_RANKS_OF_SMALL_JOB ? ROW_BITS_OF_LARGE_JOB : ROW_BITS;
    uint64_t row_length = UINT64_C(1) << row_bits;
    uint64_t tag = (uint64_t)envelope->tag;
    uint64_t hash = envelope->comm->id * golden_ratio;
    hash = (hash + (uint64_t)(envelope->source - envelope->destination)) * golden_ratio;
    hash = ((hash >> HALF_WORD_BITS ^ hash) + (tag >> row_bits)) * golden_ratio;
    /* The stride is odd, so that all buckets are used. */
    hash = (hash >> HALF_WORD_BITS) + (uint64_t)envelope->destination * (row_length + 1) +
           (tag & (row_length - 1));
    return &job->channel_buckets[hash & (arrlenu(job->channel_buckets) - 1)];
}

static void put_in_bucket(struct channel **bucket, struct channel *channel)
{
    channel->next = *bucket;
    *bucket = channel;
}

static void fill_buckets(struct job *job, size_t count)
{
    arrsetlen(job->channel_buckets, count);
    FOR_EACH (bucket, job->channel_buckets)
        *bucket = NULL;
    FOR_EACH (channel, job->channels) {
        if (channel_end - channel > CHANNELS_AHEAD)
            __builtin_prefetch(channel[CHANNELS_AHEAD]);
        put_in_bucket(bucket_of(job, &(*channel)->envelope), *channel);
    }
}

static __attribute__((noinline)) struct channel *channel_add(struct job *job, struct channel **bucket,
                                                             struct communicator *comm, int source,
                                                             int destination, int tag)
{
    struct channel *channel = pool_take(&job->channel_pool, sizeof *channel);
    clear_in_pieces(channel, sizeof *channel);
    channel->envelope = (struct envelope){comm, tag, source, destination};
    arrput(job->channels, channel);
    put_in_bucket(bucket, channel);
    if (BUCKETS_PER_CHANNEL * arrlenu(job->channels) > arrlenu(job->channel_buckets))
        fill_buckets(job, 2 * arrlenu(job->channel_buckets));
    return channel;
}

struct channel *channel_for(struct communicator *comm, int source, int destination, int tag)
{
    if (!comm->job->channel_buckets)
        fill_buckets(comm->job, LEAST_BUCKETS);
    struct channel **bucket = bucket_of(comm->job, &(struct envelope){comm, tag, source, destination});
    for (struct channel *known = *bucket; known; known = known->next) {
        const struct envelope *theirs = &known->envelope;
        if (theirs->tag == tag && theirs->source == source && theirs->destination == destination &&
            theirs->comm == comm)
            return known;
    }
    return channel_add(comm->job, bucket, comm, source, destination, tag);
}

static void channel_destroy(struct job *job, struct channel *channel)
{
    arrfree(channel->earlier_runs);
    pool_give_back(&job->channel_pool, channel);
}

void channels_sweep(struct job *job, size_t expected)
{
    size_t kept = 0;
    FOR_EACH (each, job->channels) {
        struct channel *channel = *each;
        if (each_end - each > CHANNELS_AHEAD)
            prefetch_bytes(each[CHANNELS_AHEAD], sizeof *channel);
        if (channel->is_marked || channel->first_unpaired || channel->sent != channel->received) {
            channel->is_marked = false;
            channel->envelope.comm->is_marked = true;
            job->channels[kept++] = channel;
        } else {
            channel_destroy(job, channel);
        }
    }
    arrsetlen(job->channels, kept);
    size_t buckets = LEAST_BUCKETS;
    while (buckets <= BUCKETS_PER_CHANNEL * (2 * kept + expected))
        buckets *= 2;
    fill_buckets(job, buckets);
}

void channels_destroy(struct job *job)
{
    FOR_EACH (channel, job->channels)
        channel_destroy(job, *channel);
    pool_free(&job->channel_pool);
    arrfree(job->channels);
    arrfree(job->channel_buckets);
}

static size_t runs_before(const struct channel *channel, uint64_t ordinal)
{
    size_t low = 0;
    size_t high = arrlenu(channel->earlier_runs);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (channel->earlier_runs[middle].end <= ordinal)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void channel_shelve_run(struct channel *channel)
{
    if (channel->last_run.end <= channel->received) {
        ARRAY_CLEAR(channel->earlier_runs);
        return;
    }
    if (channel->earlier_runs && arrlenu(channel->earlier_runs) == arrcap(channel->earlier_runs)) {
        size_t spent = runs_before(channel, channel->received);
        if (2 * spent >= arrlenu(channel->earlier_runs))
            arrdeln(channel->earlier_runs, 0, spent);
    }
    arrput(channel->earlier_runs, channel->last_run);
}

void channel_retract(struct channel *channel, uint64_t ordinal)
{
    if (ordinal + 1 != channel->sent) {
        /* Later messages keep their ordinals, so it leaves from the front: the count is right either way. */
        channel->received++;
        return;
    }
    channel->sent--;
    if (channel->last_run.end <= channel->sent)
        return;
    channel->last_run.end = channel->sent;
    if (arrlen(channel->earlier_runs) > 0 && arrlast(channel->earlier_runs).end == channel->sent)
        channel->last_run = arrpop(channel->earlier_runs);
}

const struct send_run *channel_run_of(const struct channel *channel, uint64_t ordinal)
{
    size_t index = runs_before(channel, ordinal);
    return index < arrlenu(channel->earlier_runs) ? &channel->earlier_runs[index] : &channel->last_run;
}
