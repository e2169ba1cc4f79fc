/* What carries bytes between ranks. Each MPI has a plug-in, so the runtime itself links none.
 *
 * One thread calls it at a time. Nothing blocks for long. What one rank sends to another on one channel
 * arrives in order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum channel {
    CHANNEL_BATCHES, /* whole words of 8 bytes, up to 16 GiB */
    CHANNEL_BODIES   /* large values, each announced in a batch, and received in place */
};

enum {
    TRANSPORT_SUM_SIZE = 6
};

struct transport_event {
    enum {
        EVENT_BATCH,
        EVENT_SENT,
        EVENT_BODY_RECEIVED,
        EVENT_SUMMED
    } type;
    enum channel channel; /* of what was sent */
    void *token;
    uint32_t peer;        /* who sent the batch */
    const uint8_t *bytes; /* aligned as malloc() aligns, and valid until the next poll */
    size_t size;
};

struct transport {
    uint32_t rank;
    uint32_t ranks;
    uint32_t ranks_on_node;
    bool is_for_one_thread; /* the program started MPI without support for threads */

    /* The memory that these three are given stays in use until their event. */
    void (*send)(struct transport *transport, uint32_t peer, enum channel channel, const void *bytes,
                 size_t size, void *token);
    void (*receive_body)(struct transport *transport, uint32_t peer, void *bytes, size_t size, void *token);
    /* Replaces each number with its sum over all ranks. */
    void (*sum)(struct transport *transport, int64_t numbers[TRANSPORT_SUM_SIZE]);

    /* Returns false if there is no event. */
    bool (*poll)(struct transport *transport, struct transport_event *event);
    /* All ranks call it, once all events have been polled. */
    void (*close)(struct transport *transport);
};

/* `is_shared` says that the program's own code may call MPI too. */
typedef struct transport *transport_open_function(bool is_shared);
#define TRANSPORT_OPEN_NAME "parlens_flow_open_transport"
