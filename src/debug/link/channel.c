#include "debug/link/channel.h"

#include "base/text.h"
#include "debug/link/packet.h"

enum {
    /* A larger frame cuts its sender off, before it takes any memory. */
    MOST_FRAME_BYTES_AT_ROOT = 16 * MOST_REQUEST_BYTES,
    MOST_PACKETS_UNDER_WAY = 20000,
    /* The kernel notices a dead host within a minute. ZeroMQ's heartbeats would also take a client that was
     * suspended with Ctrl-Z for dead. */
    KEEPALIVE_SECONDS = 10,
    KEEPALIVE_COUNT = 5
};

static int set_number(void *socket, int option, int value)
{
    return zmq_setsockopt(socket, option, &value, sizeof value);
}

static void *open_socket(struct wire *wire, int type, int64_t most_frame_bytes)
{
    void *socket = zmq_socket(wire->context, type);
    if (!socket)
        return NULL;
    zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &most_frame_bytes, sizeof most_frame_bytes);
    set_number(socket, ZMQ_SNDHWM, MOST_PACKETS_UNDER_WAY);
    set_number(socket, ZMQ_TCP_KEEPALIVE, true);
    set_number(socket, ZMQ_TCP_KEEPALIVE_IDLE, KEEPALIVE_SECONDS);
    set_number(socket, ZMQ_TCP_KEEPALIVE_INTVL, KEEPALIVE_SECONDS);
    set_number(socket, ZMQ_TCP_KEEPALIVE_CNT, KEEPALIVE_COUNT);
    return socket;
}

void *channel_server(struct wire *wire)
{
    void *socket = wire->doorman ? open_socket(wire, ZMQ_ROUTER, MOST_PACKET_BYTES) : NULL;
    if (socket && set_number(socket, ZMQ_ROUTER_MANDATORY, true) == 0 &&
        set_number(socket, ZMQ_CURVE_SERVER, true) == 0 &&
        zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, wire->secret_key, KEY_SIZE) == 0)
        return socket;
    wire_hang_up(socket, false);
    return NULL;
}

void *channel_caller(struct wire *wire)
{
    void *socket = open_socket(wire, ZMQ_DEALER, MOST_FRAME_BYTES_AT_ROOT);
    if (socket && zmq_setsockopt(socket, ZMQ_CURVE_SERVERKEY, wire->public_key, KEY_SIZE) == 0 &&
        zmq_setsockopt(socket, ZMQ_CURVE_PUBLICKEY, wire->public_key, KEY_SIZE) == 0 &&
        zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, wire->secret_key, KEY_SIZE) == 0)
        return socket;
    wire_hang_up(socket, false);
    return NULL;
}

int channel_descriptor(void *socket)
{
    int descriptor = -1;
    zmq_getsockopt(socket, ZMQ_FD, &descriptor, &(size_t){sizeof descriptor});
    return descriptor;
}

char *channel_local_endpoint(const char *socket_name)
{
    return text_format("ipc://@%s", socket_name);
}
