#include "cluster.h"

#include <pthread.h>
#include <stdlib.h>

#include "flow/graph/value.h"
#include "flow/net/transport.h"

enum {
    CHANNELS = 2,
    ONE_IN_DELAYED = 3
};

struct message {
    const void *bytes;
    size_t size;
    void *token;
};

struct node {
    struct transport transport;
    struct network *network;
    struct runtime *runtime;
    enum task_ending ending;
    unsigned seed;
    struct message *inbox[MOST_RANKS][CHANNELS];
    struct message *expected_bodies[MOST_RANKS];
    struct transport_event *events;
    uint8_t *batch;
    int64_t *summands;
};

struct network {
    pthread_mutex_t lock;
    struct cluster *cluster;
    struct parlens_flow_task first;
    struct node nodes[MOST_RANKS];
    unsigned summing;
};

static struct node *lock_node(struct transport *transport)
{
    struct node *node = (struct node *)transport;
    pthread_mutex_lock(&node->network->lock);
    return node;
}

static void send_bytes(struct transport *transport, uint32_t peer, enum channel channel, const void *bytes,
                       size_t size, void *token)
{
    struct network *network = lock_node(transport)->network;
    arrput(network->nodes[peer].inbox[transport->rank][channel], ((struct message){bytes, size, token}));
    *(channel == CHANNEL_BATCHES ? &network->cluster->batches : &network->cluster->bodies) += 1;
    pthread_mutex_unlock(&network->lock);
}

static void receive_body(struct transport *transport, uint32_t peer, void *bytes, size_t size, void *token)
{
    struct node *node = lock_node(transport);
    arrput(node->expected_bodies[peer], ((struct message){bytes, size, token}));
    pthread_mutex_unlock(&node->network->lock);
}

static void finish_sum(struct network *network, unsigned ranks)
{
    int64_t totals[TRANSPORT_SUM_SIZE] = {0};
    for (unsigned rank = 0; rank < ranks; rank++) {
        for (size_t i = 0; i < TRANSPORT_SUM_SIZE; i++)
            totals[i] += network->nodes[rank].summands[i];
    }
    for (unsigned rank = 0; rank < ranks; rank++) {
        memcpy(network->nodes[rank].summands, totals, sizeof totals);
        arrput(network->nodes[rank].events, ((struct transport_event){.type = EVENT_SUMMED}));
    }
    network->summing = 0;
}

static void sum(struct transport *transport, int64_t numbers[TRANSPORT_SUM_SIZE])
{
    struct node *node = lock_node(transport);
    node->summands = numbers;
    if (++node->network->summing == transport->ranks)
        finish_sum(node->network, transport->ranks);
    pthread_mutex_unlock(&node->network->lock);
}

static bool deliver(struct node *node, uint32_t peer, enum channel channel, struct transport_event *event)
{
    if (!arrlen(node->inbox[peer][channel]) ||
        (channel == CHANNEL_BODIES && !arrlen(node->expected_bodies[peer])))
        return false;
    struct message message = node->inbox[peer][channel][0];
    arrdel(node->inbox[peer][channel], 0);
    if (channel == CHANNEL_BATCHES) {
        node->batch = memcpy(reallocate(node->batch, message.size), message.bytes, message.size);
        *event =
            (struct transport_event){EVENT_BATCH, .peer = peer, .bytes = node->batch, .size = message.size};
    } else {
        struct message room = node->expected_bodies[peer][0];
        arrdel(node->expected_bodies[peer], 0);
        if (room.size != message.size)
            abort();
        memcpy((void *)room.bytes, message.bytes, message.size);
        *event = (struct transport_event){EVENT_BODY_RECEIVED, .token = room.token};
    }
    arrput(node->network->nodes[peer].events,
           ((struct transport_event){EVENT_SENT, .channel = channel, .token = message.token}));
    return true;
}

static bool poll_events(struct transport *transport, struct transport_event *event)
{
    struct node *node = lock_node(transport);
    bool has_event = arrlen(node->events) > 0 && rand_r(&node->seed) % ONE_IN_DELAYED;
    if (has_event)
        *event = arrpop(node->events);
    for (uint32_t line = 0; !has_event && line < transport->ranks * CHANNELS; line++)
        has_event =
            rand_r(&node->seed) % ONE_IN_DELAYED && deliver(node, line / CHANNELS, line % CHANNELS, event);
    pthread_mutex_unlock(&node->network->lock);
    return has_event;
}

static void *run_rank(void *argument)
{
    struct node *node = argument;
    node->ending = runtime_run(node->runtime, &node->network->first);
    return NULL;
}

static void create_node(struct network *network, unsigned rank, const struct parlens_flow_program *program)
{
    const struct cluster *cluster = network->cluster;
    struct node *node = &network->nodes[rank];
    node->network = network;
    node->seed = (unsigned)random_bits();
    node->transport = (struct transport){.rank = rank,
                                         .ranks = cluster->ranks,
                                         .ranks_on_node = cluster->ranks,
                                         .send = send_bytes,
                                         .receive_body = receive_body,
                                         .sum = sum,
                                         .poll = poll_events};
    struct runtime_setup setup = {.program = program,
                                  .threads = cluster->threads,
                                  .graph_limit = cluster->graph_limit ? cluster->graph_limit : UINT64_MAX,
                                  .transport = &node->transport,
                                  .probe = cluster->probe};
    node->runtime = runtime_create(&setup);
}

static void destroy_node(struct node *node)
{
    node->network->cluster->graph_bytes += runtime_graph_bytes(node->runtime);
    runtime_destroy(node->runtime);
    for (size_t peer = 0; peer < MOST_RANKS; peer++) {
        for (size_t channel = 0; channel < CHANNELS; channel++) {
            assert_int_equal(arrlen(node->inbox[peer][channel]), 0);
            arrfree(node->inbox[peer][channel]);
        }
        arrfree(node->expected_bodies[peer]);
    }
    arrfree(node->events);
    free(node->batch);
}

enum task_ending cluster_run(struct cluster *cluster, const struct parlens_flow_program *program,
                             unsigned first)
{
    struct network network = {PTHREAD_MUTEX_INITIALIZER, cluster, .first.kind = first};
    pthread_t threads[MOST_RANKS] = {0};
    unsigned ranks = cluster->ranks;
    for (unsigned rank = 0; rank < ranks; rank++)
        create_node(&network, rank, program);
    for (unsigned rank = 0; rank < ranks; rank++)
        assert_int_equal(pthread_create(&threads[rank], NULL, run_rank, &network.nodes[rank]), 0);
    for (unsigned rank = 0; rank < ranks; rank++)
        pthread_join(threads[rank], NULL);
    cluster->value_bytes = values_total_bytes();
    for (unsigned rank = 0; rank < ranks; rank++) {
        assert_int_equal(network.nodes[rank].ending, network.nodes[0].ending);
        destroy_node(&network.nodes[rank]);
    }
    assert_int_equal(values_total_bytes(), 0);
    return network.nodes[0].ending;
}
