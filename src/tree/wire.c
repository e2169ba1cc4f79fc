#include "tree/wire.h"

#include <stdio.h>
#include <string.h>

#include "base/containers.h"
#include "base/text.h"

#define ZAP_ENDPOINT "inproc://zeromq.zap.01"

enum {
    Z85_KEY_SIZE = 41,
    LINGER_MS = 500,
    CONNECTION_BACKLOG = 4096,
    ENDPOINT_SIZE = 256,
    DECIMAL = 10,
    /* The ids that a listener makes are a zero byte and a 32-bit number. */
    ROUTE_SIZE = 5
};

static const route_id ROUTE_MARK = UINT64_C(1) << 63;

enum zap_frame {
    ZAP_VERSION,
    ZAP_REQUEST_ID,
    ZAP_DOMAIN,
    ZAP_ADDRESS,
    ZAP_ROUTING_ID,
    ZAP_MECHANISM,
    ZAP_CLIENT_KEY,
    ZAP_FRAMES
};

static void set_number(void *socket, int option, int value)
{
    zmq_setsockopt(socket, option, &value, sizeof value);
}

static void *open_socket(struct wire *wire, int type)
{
    void *socket = zmq_socket(wire->context, type);
    if (socket)
        zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &(int64_t){MAX_MESSAGE_SIZE}, sizeof(int64_t));
    return socket;
}

void wire_open(struct wire *wire, const uint8_t secret_key[KEY_SIZE])
{
    char secret_text[Z85_KEY_SIZE];
    char public_text[Z85_KEY_SIZE] = "";
    *wire = (struct wire){.context = zmq_ctx_new()};
    memcpy(wire->secret_key, secret_key, KEY_SIZE);
    zmq_curve_public(public_text, zmq_z85_encode(secret_text, secret_key, KEY_SIZE));
    zmq_z85_decode(wire->public_key, public_text);
    wire->doorman = zmq_socket(wire->context, ZMQ_REP);
    if (zmq_bind(wire->doorman, ZAP_ENDPOINT) < 0) {
        wire_hang_up(wire->doorman, false);
        wire->doorman = NULL;
    }
}

void wire_close(struct wire *wire)
{
    if (!wire->context)
        return;
    wire_hang_up(wire->doorman, false);
    zmq_ctx_term(wire->context);
    *wire = (struct wire){0};
}

void *wire_listen(struct wire *wire, const char *interface, unsigned *port, struct error *err)
{
    char endpoint[ENDPOINT_SIZE];
    size_t size = sizeof endpoint;
    snprintf(endpoint, size, "tcp://%s:*", interface ? interface : "*");
    void *socket = wire->doorman ? open_socket(wire, ZMQ_ROUTER) : NULL;
    set_number(socket, ZMQ_BACKLOG, CONNECTION_BACKLOG);
    /* A ZeroMQ that was built without CURVE refuses the key, and must then not listen at all. */
    if (zmq_setsockopt(socket, ZMQ_CURVE_SERVER, &(int){true}, sizeof(int)) < 0 ||
        zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, wire->secret_key, KEY_SIZE) < 0 ||
        zmq_bind(socket, endpoint) < 0 || zmq_getsockopt(socket, ZMQ_LAST_ENDPOINT, endpoint, &size) < 0) {
        fail(err, "cannot open an encrypted port on %s: %s", interface ? interface : "this host",
             zmq_strerror(zmq_errno()));
        wire_hang_up(socket, false);
        return NULL;
    }
    *port = (unsigned)strtoul(strrchr(endpoint, ':') + 1, NULL, DECIMAL);
    return socket;
}

void *wire_dial(struct wire *wire, const char *endpoint)
{
    char *address = text_format("tcp://%s", endpoint);
    void *socket = open_socket(wire, ZMQ_DEALER);
    if (zmq_setsockopt(socket, ZMQ_CURVE_SERVERKEY, wire->public_key, KEY_SIZE) < 0 ||
        zmq_setsockopt(socket, ZMQ_CURVE_PUBLICKEY, wire->public_key, KEY_SIZE) < 0 ||
        zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, wire->secret_key, KEY_SIZE) < 0 ||
        zmq_connect(socket, address) < 0) {
        wire_hang_up(socket, false);
        socket = NULL;
    }
    free(address);
    return socket;
}

void wire_hang_up(void *socket, bool lingers)
{
    if (!socket)
        return;
    set_number(socket, ZMQ_LINGER, lingers ? LINGER_MS : 0);
    zmq_close(socket);
}

void *wire_watch(struct wire *wire, void *socket)
{
    char endpoint[ENDPOINT_SIZE];
    snprintf(endpoint, sizeof endpoint, "inproc://watch.%u", ++wire->watches);
    void *watch = zmq_socket(wire->context, ZMQ_PAIR);
    if (zmq_connect(watch, endpoint) == 0 &&
        zmq_socket_monitor(socket, endpoint, ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_CONNECT_RETRIED) == 0)
        return watch;
    wire_hang_up(watch, false);
    return NULL;
}

bool wire_is_broken(void *watch)
{
    return watch && zmq_poll(&(zmq_pollitem_t){.socket = watch, .events = ZMQ_POLLIN}, 1, 0) > 0;
}

void wire_unwatch(void *socket, void *watch)
{
    if (watch)
        zmq_socket_monitor(socket, NULL, 0);
    wire_hang_up(watch, false);
}

static bool frame_equals(zmq_msg_t *frame, const void *bytes, size_t size)
{
    return zmq_msg_size(frame) == size && memcmp(zmq_msg_data(frame), bytes, size) == 0;
}

/* Takes a whole message. Frames past `most` land in the last one. Returns how many it had. */
static size_t receive_frames(void *socket, zmq_msg_t *frames, size_t most)
{
    for (size_t i = 0; i < most; i++)
        zmq_msg_init(&frames[i]);
    size_t count = 0;
    for (bool has_more = true; has_more; count++) {
        zmq_msg_t *frame = &frames[count < most ? count : most - 1];
        if (zmq_msg_recv(frame, socket, ZMQ_DONTWAIT) < 0)
            break;
        has_more = zmq_msg_more(frame);
    }
    return count;
}

static void reply_at_door(void *doorman, zmq_msg_t *request_id, bool admits)
{
    const char *status = admits ? "200" : "400";
    zmq_send(doorman, "1.0", strlen("1.0"), ZMQ_SNDMORE);
    zmq_send(doorman, zmq_msg_data(request_id), zmq_msg_size(request_id), ZMQ_SNDMORE);
    zmq_send(doorman, status, strlen(status), ZMQ_SNDMORE);
    /* No status text, user id or metadata. */
    zmq_send(doorman, "", 0, ZMQ_SNDMORE);
    zmq_send(doorman, "", 0, ZMQ_SNDMORE);
    zmq_send(doorman, "", 0, 0);
}

void wire_admit(struct wire *wire)
{
    for (size_t count = 1; wire->doorman && count > 0;) {
        zmq_msg_t frames[ZAP_FRAMES];
        count = receive_frames(wire->doorman, frames, ZAP_FRAMES);
        bool has_key = count == ZAP_FRAMES &&
                       frame_equals(&frames[ZAP_MECHANISM], "CURVE", strlen("CURVE")) &&
                       frame_equals(&frames[ZAP_CLIENT_KEY], wire->public_key, KEY_SIZE);
        if (count > 0)
            reply_at_door(wire->doorman, &frames[ZAP_REQUEST_ID], has_key);
        for (size_t i = 0; i < ZAP_FRAMES; i++)
            zmq_msg_close(&frames[i]);
    }
}

void wire_send(void *socket, route_id route, const struct message *message)
{
    uint8_t *bytes = message_encode(message);
    if (!route || zmq_send(socket, &route, ROUTE_SIZE, ZMQ_SNDMORE | ZMQ_DONTWAIT) >= 0)
        zmq_send(socket, bytes, arrlenu(bytes), ZMQ_DONTWAIT);
    arrfree(bytes);
}

static bool unpack(struct arrival *arrival, zmq_msg_t *frames, size_t count)
{
    if (count == 2 && zmq_msg_size(&frames[0]) == ROUTE_SIZE) {
        arrival->route = ROUTE_MARK;
        memcpy(&arrival->route, zmq_msg_data(&frames[0]), ROUTE_SIZE);
    } else if (count != 1) {
        return false;
    }
    zmq_msg_move(&arrival->frame, &frames[count - 1]);
    const uint8_t *bytes = zmq_msg_data(&arrival->frame);
    if (!message_decode((struct cursor){bytes, bytes + zmq_msg_size(&arrival->frame)}, &arrival->message))
        return false;
    const char *address =
        arrival->message.kind == MESSAGE_JOIN ? zmq_msg_gets(&arrival->frame, "Peer-Address") : NULL;
    snprintf(arrival->address, sizeof arrival->address, "%s", address ? address : "");
    return true;
}

bool wire_receive(void *socket, struct arrival *arrival)
{
    for (size_t count = 1; socket && count > 0;) {
        zmq_msg_t frames[2];
        *arrival = (struct arrival){0};
        zmq_msg_init(&arrival->frame);
        count = receive_frames(socket, frames, COUNT_OF(frames));
        bool is_sound = unpack(arrival, frames, count);
        for (size_t i = 0; i < COUNT_OF(frames); i++)
            zmq_msg_close(&frames[i]);
        if (is_sound)
            return true;
        arrival_close(arrival);
    }
    return false;
}

void arrival_close(struct arrival *arrival)
{
    zmq_msg_close(&arrival->frame);
}
