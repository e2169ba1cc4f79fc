#include "flow/work/post.h"

#include "base/containers.h"
#include "flow/data/routing.h"
#include "flow/graph/value.h"
#include "flow/net/outbox.h"
#include "flow/net/transport.h"
#include "flow/work/balance.h"
#include "flow/work/limits.h"
#include "flow/work/placement.h"
#include "flow/work/queues.h"
#include "flow/work/termination.h"
#include "flow/work/unfolding.h"

enum {
    /* With so many under way, letters gather into larger batches. */
    MOST_BATCHES_UNDER_WAY = 64,
    MOST_EVENTS_AT_ONCE = 256
};

struct post {
    size_t batches_under_way;
    size_t bodies_under_way;
    uint64_t worker_tick; /* of the latest exchange that was not the courier's */
    bool all_know_of_stop;
};

/* A letter whose large value is still on its way. It may be overtaken by later ones. */
struct delayed_letter {
    struct letter letter;
    uint32_t peer;
    struct trail trail;
    union key_space key;
};

struct post *post_create(void)
{
    return NEW(struct post);
}

static void send_batch(struct runtime *runtime, struct batch *batch)
{
    struct transport *transport = runtime->transport;
    transport->send(transport, batch->peer, CHANNEL_BATCHES, batch->bytes, arrlenu(batch->bytes),
                    batch->bytes);
    runtime->post->batches_under_way++;
    termination_count_sent(runtime->termination);
    FOR_EACH (body, batch->bodies) {
        transport->send(transport, batch->peer, CHANNEL_BODIES, parlens_flow_bytes(*body), value_size(*body),
                        body->as.buffer);
        runtime->post->bodies_under_way++;
        termination_count_sent(runtime->termination);
    }
    arrfree(batch->bodies);
}

static void announce_stop(struct runtime *runtime)
{
    runtime->post->all_know_of_stop = true;
    for (uint32_t peer = 0; peer < runtime->ranks; peer++) {
        if (peer != runtime->rank)
            outbox_send(runtime->outboxes, peer, &(struct letter){LETTER_STOP, .number = runtime->stop});
    }
}

static void send_mail(struct runtime *runtime)
{
    if (runtime_is_stopping(runtime) && !runtime->post->all_know_of_stop)
        announce_stop(runtime);
    struct batch batch;
    while (runtime->post->batches_under_way < MOST_BATCHES_UNDER_WAY &&
           outboxes_take(runtime->outboxes, &batch))
        send_batch(runtime, &batch);
}

static void free_sent(struct post *post, const struct transport_event *event)
{
    if (event->channel == CHANNEL_BATCHES) {
        uint8_t *bytes = event->token;
        arrfree(bytes);
        post->batches_under_way--;
    } else {
        parlens_flow_release((struct parlens_flow_value){PARLENS_FLOW_BLOCK, {.buffer = event->token}});
        post->bodies_under_way--;
    }
}

static void await_body(struct transport *transport, uint32_t peer, const struct letter *letter)
{
    struct delayed_letter *delayed = flow_allocate(sizeof *delayed);
    delayed->letter = *letter;
    delayed->peer = peer;
    delayed->letter.key = memcpy(&delayed->key, letter->key, key_size(letter->key));
    delayed->letter.trail = memcpy(delayed->trail.bytes, letter->trail, letter->trail_size);
    transport->receive_body(transport, peer, parlens_flow_bytes(letter->value), value_size(letter->value),
                            delayed);
}

static void take_letter(struct worker *worker, uint32_t peer, const struct letter *letter)
{
    struct runtime *runtime = worker->runtime;
    switch (letter->type) {
    case LETTER_FRAGMENT:
        if (letter->number)
            balance_hear_gift(runtime, peer);
        placement_admit(worker, letter->fragment, &worker->spawned);
        break;
    case LETTER_FINISHED:
        BUMP(worker->kinds[letter->number].finished_children, 1);
        unfolding_notice_finishes(runtime->unfolding);
        break;
    case LETTER_HUNGRY:
        balance_hear_hunger(runtime->balance, peer);
        break;
    case LETTER_STOP:
        runtime_stop(runtime, (enum task_ending)letter->number);
        runtime->post->all_know_of_stop = true;
        break;
    default:
        routing_take_letter(worker, peer, letter);
    }
}

static void take_batch(struct worker *worker, const struct transport_event *event)
{
    for (size_t offset = 0; offset < event->size;) {
        struct letter letter;
        offset += letter_read(event->bytes + offset, &letter);
        if (value_is_large(letter.value))
            await_body(worker->runtime->transport, event->peer, &letter);
        else
            take_letter(worker, event->peer, &letter);
    }
}

/* Returns true if it was a message. */
static bool take_event(struct worker *worker, const struct transport_event *event)
{
    struct runtime *runtime = worker->runtime;
    struct delayed_letter *delayed = event->token;
    switch (event->type) {
    case EVENT_SENT:
        free_sent(runtime->post, event);
        return false;
    case EVENT_SUMMED:
        termination_end_wave(runtime);
        return false;
    case EVENT_BATCH:
        take_batch(worker, event);
        break;
    case EVENT_BODY_RECEIVED:
        take_letter(worker, delayed->peer, &delayed->letter);
        free(delayed);
    }
    termination_count_received(runtime->termination);
    return true;
}

bool post_exchange(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    if (!runtime->transport || runtime->is_over)
        return false;
    if (worker->index < runtime->worker_count)
        runtime->post->worker_tick = worker->tick;
    send_mail(runtime);
    bool has_received = false;
    struct transport_event event;
    for (int i = 0; i < MOST_EVENTS_AT_ONCE && runtime->transport->poll(runtime->transport, &event); i++)
        has_received |= take_event(worker, &event);
    if (has_received) {
        /* Letters can fill the memory too. Under the lock, a stop is the effect of a message, as waves
         * require. */
        limits_check(worker);
        unfolding_notice_ends(worker, SLICE_ITERATIONS);
        send_mail(runtime);
        queues_publish(worker, false);
    }
    return has_received;
}

bool post_has_rested(const struct worker *courier, int64_t microseconds)
{
    return worker_sees_elapsed(courier, courier->runtime->post->worker_tick, microseconds);
}

void post_finish(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    struct transport_event event;
    while (runtime->post->batches_under_way + runtime->post->bodies_under_way > 0) {
        if (runtime->transport->poll(runtime->transport, &event))
            take_event(worker, &event);
    }
}
