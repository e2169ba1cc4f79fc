#include "debug/link/listener.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "debug/link/calling_card.h"
#include "debug/link/channel.h"
#include "debug/link/packet.h"
#include "launch/nodes/orders.h"

enum {
    PROBE_EVERY_MS = 200,
    ENDPOINT_SIZE = 256,
    DECIMAL = 10
};

struct listener {
    struct wire wire;
    void *socket;
    char *path;
    bool has_file;
    enum listener_state state;
    zmq_msg_t root; /* its routing id */
    json_t *knock;
    uint64_t next_probe_ms;
};

static int bind_tcp(void *socket, const char *interface, struct contact *contact, struct error *err)
{
    char endpoint[ENDPOINT_SIZE];
    size_t size = sizeof endpoint;
    snprintf(endpoint, size, "tcp://%s:*", interface ? interface : "*");
    if (zmq_bind(socket, endpoint) < 0 || zmq_getsockopt(socket, ZMQ_LAST_ENDPOINT, endpoint, &size) < 0)
        return fail(err, "cannot open a port on %s: %s; " INTERFACE_VARIABLE " chooses the interface",
                    interface ? interface : "this host", zmq_strerror(zmq_errno()));
    contact->port = (unsigned)strtoul(strrchr(endpoint, ':') + 1, NULL, DECIMAL);
    return 0;
}

static int bind_local(struct listener *listener, const struct calling_card *card, struct error *err)
{
    wire_open(&listener->wire, card->contact.secret_key);
    listener->socket = channel_server(&listener->wire);
    char *endpoint = channel_local_endpoint(card->socket_name);
    int result = 0;
    if (!listener->socket || zmq_bind(listener->socket, endpoint) < 0)
        result = fail(err, "cannot open an encrypted socket: %s", zmq_strerror(zmq_errno()));
    free(endpoint);
    return result;
}

struct listener *listener_create(const char *path, bool is_prefix, bool takes_tcp, struct error *err)
{
    const char *interface = getenv(INTERFACE_VARIABLE);
    if (interface && !interface[0])
        interface = NULL;
    struct calling_card card;
    calling_card_make(&card, interface);
    struct listener *listener = NEW(struct listener);
    zmq_msg_init(&listener->root);
    listener->path = text_format("%s%s", path, is_prefix ? card.socket_name : "");
    listener->has_file = bind_local(listener, &card, err) == 0 &&
                         (!takes_tcp || bind_tcp(listener->socket, interface, &card.contact, err) == 0) &&
                         calling_card_save(&card, listener->path, err) == 0;
    calling_card_free(&card);
    if (listener->has_file)
        return listener;
    listener_destroy(listener);
    return NULL;
}

static void remove_file(struct listener *listener)
{
    if (listener->has_file)
        unlink(listener->path);
    listener->has_file = false;
}

void listener_destroy(struct listener *listener)
{
    if (!listener)
        return;
    remove_file(listener);
    zmq_msg_close(&listener->root);
    wire_hang_up(listener->socket, listener->state == LISTENER_CONNECTED);
    wire_close(&listener->wire);
    json_decref(listener->knock);
    free(listener->path);
    free(listener);
}

const char *listener_path(const struct listener *listener)
{
    return listener->path;
}

enum listener_state listener_state(const struct listener *listener)
{
    return listener->state;
}

json_t *listener_knock(const struct listener *listener)
{
    return listener->knock;
}

/* Returns false if the root has gone. */
static bool send_to_root(struct listener *listener, const char *text)
{
    if (zmq_send(listener->socket, zmq_msg_data(&listener->root), zmq_msg_size(&listener->root),
                 ZMQ_SNDMORE | ZMQ_DONTWAIT) < 0)
        return errno != EHOSTUNREACH;
    zmq_send(listener->socket, text, strlen(text), ZMQ_DONTWAIT);
    return true;
}

void listener_send(struct listener *listener, const json_t *request)
{
    char *text = packet_to_text(request);
    send_to_root(listener, text);
    free(text);
}

/* Returns the packet, if the frame is one from our root. */
static json_t *take_frame(struct listener *listener, zmq_msg_t *sender, zmq_msg_t *frame)
{
    if (listener->state == LISTENER_WAITING) {
        listener->state = LISTENER_CONNECTED;
        listener->knock = json_loadb(zmq_msg_data(frame), zmq_msg_size(frame), 0, NULL);
        zmq_msg_move(&listener->root, sender);
        remove_file(listener);
        send_to_root(listener, "");
        return NULL;
    }
    bool is_root = zmq_msg_size(sender) == zmq_msg_size(&listener->root) &&
                   memcmp(zmq_msg_data(sender), zmq_msg_data(&listener->root), zmq_msg_size(sender)) == 0;
    return is_root ? packet_read_reply(zmq_msg_data(frame), zmq_msg_size(frame)) : NULL;
}

/* Returns false if nothing has come. */
static bool receive(struct listener *listener, json_t **packet)
{
    zmq_msg_t sender;
    zmq_msg_t frame;
    zmq_msg_init(&sender);
    zmq_msg_init(&frame);
    bool has_come = zmq_msg_recv(&sender, listener->socket, ZMQ_DONTWAIT) >= 0;
    for (bool has_more = has_come; has_more;)
        has_more = zmq_msg_recv(&frame, listener->socket, ZMQ_DONTWAIT) >= 0 && zmq_msg_more(&frame);
    if (has_come)
        *packet = take_frame(listener, &sender, &frame);
    zmq_msg_close(&sender);
    zmq_msg_close(&frame);
    return has_come;
}

json_t *listener_take(struct listener *listener)
{
    wire_admit(&listener->wire);
    json_t *packet = NULL;
    while (receive(listener, &packet)) {
        if (packet)
            return packet;
    }
    uint64_t now_ms = clock_milliseconds();
    if (listener->state != LISTENER_CONNECTED || now_ms < listener->next_probe_ms)
        return NULL;
    listener->next_probe_ms = now_ms + PROBE_EVERY_MS;
    if (!send_to_root(listener, "") && !listener_has_news(listener))
        listener->state = LISTENER_DESERTED;
    return NULL;
}

void listener_list_descriptors(const struct listener *listener, int **descriptors)
{
    arrput(*descriptors, channel_descriptor(listener->socket));
    arrput(*descriptors, channel_descriptor(listener->wire.doorman));
}

bool listener_has_news(const struct listener *listener)
{
    zmq_pollitem_t items[] = {{.socket = listener->socket, .events = ZMQ_POLLIN},
                              {.socket = listener->wire.doorman, .events = ZMQ_POLLIN}};
    return zmq_poll(items, COUNT_OF(items), 0) > 0;
}
