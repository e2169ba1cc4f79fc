#include "tree/root.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "tree/children.h"
#include "tree/mailbox.h"
#include "tree/service.h"

enum {
    /* Past this, events get no receipt, so that their nodes keep them. */
    MOST_WAITING_BYTES = 64 * 1024 * 1024,
    MAIL_EVERY_MS = 250,
    MAIL_IN_USE_EVERY_MS = 50,
    MOST_ARRIVALS_PER_TURN = 256
};

struct root_lane {
    struct tree_event *events; /* a vector */
    size_t waiting_bytes;
    struct message request;
    uint8_t *request_body; /* a vector */
    uint64_t requests_sent;
    uint8_t **answers; /* a vector of vectors */
    size_t nodes_answered;
};

struct tree_root {
    struct service service;
    struct tree_settings settings;
    struct roster roster;
    struct wire wire;
    struct children children;
    char *contact; /* NULL until it listens */
    bool has_posted_contact;
    bool mail_is_used;
    uint64_t next_mail_ms;
    struct root_lane lanes[TREE_LANES];
};

static int start_listening(struct tree_root *root, struct error *err)
{
    struct contact contact;
    contact_make(&contact, root->settings.interface);
    wire_open(&root->wire, contact.secret_key);
    root->children.socket = wire_listen(&root->wire, root->settings.interface, &contact.port, err);
    if (root->children.socket)
        root->contact = contact_to_text(&contact);
    else
        wire_close(&root->wire);
    contact_free(&contact);
    return root->contact ? 0 : -1;
}

/* A node that cannot be told of a port turns to the run directory by itself. */
static void post_contact(struct tree_root *root)
{
    struct error ignored;
    if (root->has_posted_contact || root->settings.transport == CHOOSE_DIRECTORY)
        return;
    root->has_posted_contact = true;
    if (root->contact || start_listening(root, &ignored) == 0)
        mailbox_write(root->settings.run_folder, MAILBOX_CONTACT, text_cursor(root->contact));
}

static void take_answer(struct tree_root *root, const struct message *answer)
{
    struct root_lane *lane = &root->lanes[answer->lane];
    if (!answer->id || answer->id != lane->request.id)
        return;
    arrput(lane->answers, bytes_copy(answer->body));
    lane->nodes_answered += answer->nodes_answered;
    if (answer->lane != TREE_LANE_RECORD)
        service_ring_owner(&root->service);
}

static void keep_event(struct tree_root *root, const struct tree_node *node, const struct message *message)
{
    struct root_lane *lane = &root->lanes[message->lane];
    struct tree_event event = {(size_t)(node - root->roster.nodes), message->clock,
                               bytes_copy(message->body)};
    if (!event.clock.is_measured)
        event.clock.offset_ns -= wall_clock_lead_ns();
    arrput(lane->events, event);
    lane->waiting_bytes += arrlenu(event.body);
    if (message->lane != TREE_LANE_RECORD)
        service_ring_owner(&root->service);
}

/* Returns whether the event has been taken, now or before. */
static bool take_event(struct tree_root *root, struct tree_node *node, const struct message *message)
{
    node->heard_ms = clock_milliseconds();
    if (message->id == node->events_taken + 1 &&
        root->lanes[message->lane].waiting_bytes < MOST_WAITING_BYTES) {
        struct message answer;
        if (message->lane != TREE_LANE_PACKED)
            keep_event(root, node, message);
        else if (packing_unpack(&node->packing, message->body, &answer))
            take_answer(root, &answer);
        node->events_taken++;
    }
    return message->id <= node->events_taken;
}

static bool take_mail(void *context, const struct message *message)
{
    struct tree_root *root = context;
    if (message->kind == MESSAGE_JOIN) {
        struct tree_node *joiner = roster_enrol(&root->roster, message);
        if (joiner)
            joiner->heard_ms = clock_milliseconds();
        return true;
    }
    if (message->kind == MESSAGE_ANSWER)
        take_answer(root, message);
    struct tree_node *node = roster_find(&root->roster, message->node);
    if (message->kind != MESSAGE_EVENT || !node)
        return message->kind != MESSAGE_EVENT;
    node->transport = TRANSPORT_DIRECTORY;
    root->mail_is_used = true;
    return take_event(root, node, message);
}

static void read_mail(struct tree_root *root)
{
    mailbox_collect(root->settings.run_folder, take_mail, root);
    root->next_mail_ms = clock_milliseconds() + (root->mail_is_used ? MAIL_IN_USE_EVERY_MS : MAIL_EVERY_MS);
}

static void place_joiner(struct tree_root *root, const struct arrival *join)
{
    struct tree_node *node = roster_enrol(&root->roster, &join->message);
    if (!node)
        return;
    node->transport = TRANSPORT_TCP;
    node->heard_ms = clock_milliseconds();
    node->port = (unsigned)join->message.port;
    memcpy(node->address, join->address, sizeof node->address);
    const struct tree_node *parent =
        roster_place(&root->roster, node, join->message.had_dead_place, node->heard_ms);
    char *endpoint = parent ? text_format("%s:%u", parent->address, parent->port) : text_copy("");
    wire_send(root->children.socket, join->route,
              &(struct message){.kind = MESSAGE_PLACE,
                                .sent_ns = join->message.sent_ns,
                                .root_ns = clock_nanoseconds(),
                                .body = text_cursor(endpoint)});
    free(endpoint);
}

static void take_arrival(struct tree_root *root, const struct arrival *arrival)
{
    const struct message *message = &arrival->message;
    struct tree_node *node =
        message->kind == MESSAGE_EVENT ? roster_find(&root->roster, message->node) : NULL;
    if (message->kind == MESSAGE_JOIN)
        place_joiner(root, arrival);
    if (message->kind == MESSAGE_ANSWER)
        take_answer(root, message);
    if (!node)
        return;
    children_notice(&root->children, arrival, &root->lanes[TREE_LANE_STANDING].request);
    take_event(root, node, message);
    children_send(&root->children, &(struct message){.kind = MESSAGE_RECEIPT,
                                                     .node = message->node,
                                                     .id = node->events_taken,
                                                     .sent_ns = message->sent_ns,
                                                     .root_ns = clock_nanoseconds()});
}

static bool some_node_lacks_tcp(const struct tree_root *root)
{
    FOR_EACH (node, root->roster.nodes) {
        if (node->transport != TRANSPORT_TCP)
            return true;
    }
    return false;
}

static void send_request(struct tree_root *root, struct root_lane *lane)
{
    lane->requests_sent = lane->request.id;
    route_id *reached = children_broadcast(&root->children, &lane->request);
    if (lane->request.lane == TREE_LANE_RECORD && some_node_lacks_tcp(root)) {
        uint8_t *bytes = message_encode(&lane->request);
        mailbox_write(root->settings.run_folder, MAILBOX_REQUEST, bytes_cursor(bytes));
        arrfree(bytes);
    }
    arrfree(reached);
}

static long take_turn(void *vertex, zmq_pollitem_t **sockets)
{
    struct tree_root *root = vertex;
    wire_admit(&root->wire);
    struct arrival arrival;
    for (int i = 0; i < MOST_ARRIVALS_PER_TURN && wire_receive(root->children.socket, &arrival); i++) {
        take_arrival(root, &arrival);
        arrival_close(&arrival);
    }
    if (clock_milliseconds() >= root->next_mail_ms) {
        read_mail(root);
        if (some_node_lacks_tcp(root))
            post_contact(root);
    }
    for (struct root_lane *lane = root->lanes; lane < root->lanes + TREE_LANES; lane++) {
        if (lane->requests_sent != lane->request.id)
            send_request(root, lane);
    }
    service_watch(sockets, root->wire.doorman);
    service_watch(sockets, root->children.socket);
    return root->mail_is_used ? MAIL_IN_USE_EVERY_MS : MAIL_EVERY_MS;
}

struct tree_root *tree_root_create(const struct tree_settings *settings, int fan_out, struct error *err)
{
    struct tree_root *root = NEW(struct tree_root);
    root->settings = *settings;
    root->roster.fan_out = fan_out;
    service_prepare(&root->service, take_turn, root);
    if (service_start(&root->service, err) == 0)
        return root;
    tree_root_destroy(root);
    return NULL;
}

void tree_root_destroy(struct tree_root *root)
{
    if (!root)
        return;
    service_stop(&root->service);
    children_free(&root->children);
    wire_close(&root->wire);
    if (root->settings.run_folder)
        mailbox_remove(root->settings.run_folder);
    for (struct root_lane *lane = root->lanes; lane < root->lanes + TREE_LANES; lane++) {
        FOR_EACH (event, lane->events)
            arrfree(event->body);
        arrfree(lane->events);
        arrfree(lane->request_body);
        bytes_free_all(&lane->answers);
    }
    roster_free(&root->roster);
    free(root->contact);
    free(root);
}

char *tree_root_listen(struct tree_root *root, struct error *err)
{
    service_lock(&root->service);
    char *contact = root->contact || start_listening(root, err) == 0 ? text_copy(root->contact) : NULL;
    service_unlock(&root->service);
    service_wake(&root->service);
    return contact;
}

struct tree_event *tree_root_take_events(struct tree_root *root, enum tree_lane lane)
{
    service_lock(&root->service);
    struct tree_event *events = root->lanes[lane].events;
    root->lanes[lane].events = NULL;
    root->lanes[lane].waiting_bytes = 0;
    service_unlock(&root->service);
    return events;
}

void tree_root_read_mail(struct tree_root *root)
{
    service_lock(&root->service);
    read_mail(root);
    service_unlock(&root->service);
}

void tree_root_list_nodes(struct tree_root *root, struct tree_node **nodes)
{
    ARRAY_CLEAR(*nodes);
    service_lock(&root->service);
    FOR_EACH (node, root->roster.nodes)
        arrput(*nodes, *node);
    service_unlock(&root->service);
}

void tree_root_ask(struct tree_root *root, enum tree_lane lane, uint64_t code, struct cursor body)
{
    service_lock(&root->service);
    struct root_lane *state = &root->lanes[lane];
    ARRAY_CLEAR(state->request_body);
    bytes_free_all(&state->answers);
    bytes_append(&state->request_body, body);
    state->request = (struct message){.kind = MESSAGE_REQUEST,
                                      .lane = lane,
                                      .id = state->request.id + 1,
                                      .code = code,
                                      .body = bytes_cursor(state->request_body)};
    state->nodes_answered = 0;
    service_unlock(&root->service);
    service_wake(&root->service);
}

size_t tree_root_answers(struct tree_root *root, uint8_t **folded)
{
    ARRAY_CLEAR(*folded);
    service_lock(&root->service);
    const struct root_lane *lane = &root->lanes[TREE_LANE_RECORD];
    FOR_EACH (answer, lane->answers)
        root->settings.reduce(folded, bytes_cursor(*answer));
    size_t count = lane->nodes_answered;
    service_unlock(&root->service);
    return count;
}

size_t tree_root_take_answers(struct tree_root *root, enum tree_lane lane, uint8_t ***answers)
{
    service_lock(&root->service);
    *answers = root->lanes[lane].answers;
    root->lanes[lane].answers = NULL;
    size_t count = root->lanes[lane].nodes_answered;
    service_unlock(&root->service);
    return count;
}

int tree_root_bell(const struct tree_root *root)
{
    return root->service.owners_bell;
}

void tree_root_silence_bell(struct tree_root *root)
{
    service_silence_owners_bell(&root->service);
}
