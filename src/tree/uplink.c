#include "tree/uplink.h"

#include <sys/random.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "tree/mailbox.h"

enum {
    /* Kind to a parallel file system. Requests come in runs, so after one it looks more often for a while. */
    MAIL_EVERY_MS = 700,
    EAGER_MAIL_EVERY_MS = 100,
    EAGER_FOR_MS = 2000,
    /* A root that is slow or dead must not let the mail fill the disk. */
    MOST_MAIL_BYTES = 4 * 1024 * 1024,
    LEAST_FILE_BYTES = 4096,
    MOST_ARRIVALS_PER_TURN = 256
};

static void hang_up(struct uplink *uplink, bool lingers)
{
    FOR_EACH (socket, uplink->root_sockets)
        wire_hang_up(*socket, false);
    arrfree(uplink->root_sockets);
    wire_unwatch(uplink->parent, uplink->parent_watch);
    wire_hang_up(uplink->parent, lingers);
    uplink->parent = NULL;
    uplink->parent_watch = NULL;
}

static void enter_state(struct uplink *uplink, enum uplink_state state)
{
    hang_up(uplink, false);
    outbox_rewind(&uplink->outbox);
    uplink->state = state;
    uplink->state_ms = clock_milliseconds();
    uplink->next_beat_ms = 0;
    uplink->has_receipt = false;
}

static struct message own_message(const struct uplink *uplink, enum message_kind kind)
{
    uint64_t now_ns = clock_nanoseconds();
    return (struct message){.kind = kind,
                            .node = uplink->token,
                            .sent_ns = now_ns,
                            .clock = clock_gauge_read(&uplink->clock, now_ns)};
}

static struct message join_message(const struct uplink *uplink)
{
    struct message join = own_message(uplink, MESSAGE_JOIN);
    join.port = uplink->port;
    join.had_dead_place = uplink->had_dead_place;
    join.body = text_cursor(uplink->host);
    return join;
}

static bool post(struct uplink *uplink, const struct message *message)
{
    return mailbox_post(uplink->settings.run_folder, message, uplink->mail_serial++);
}

void uplink_open(struct uplink *uplink, const struct tree_settings *settings, const char *host,
                 const char *contact)
{
    *uplink = (struct uplink){
        .settings = *settings, .host = text_copy(host), .root_heard_ms = clock_milliseconds()};
    if (getentropy(&uplink->token, sizeof uplink->token) < 0)
        abort();
    if (contact && settings->transport != CHOOSE_DIRECTORY)
        contact_from_text(&uplink->contact, contact);
    /* This knock also makes a root that expected one node open its port. */
    struct message join = join_message(uplink);
    uplink->has_mailbox = settings->run_folder && settings->transport != CHOOSE_TCP &&
                          mailbox_make(settings->run_folder) && post(uplink, &join);
    enter_state(uplink, settings->transport == CHOOSE_DIRECTORY ? UPLINK_BY_MAIL : UPLINK_JOINING);
}

void uplink_close(struct uplink *uplink)
{
    hang_up(uplink, true);
    wire_close(&uplink->wire);
    outbox_free(&uplink->outbox);
    contact_free(&uplink->contact);
    free(uplink->host);
}

bool uplink_find_contact(struct uplink *uplink)
{
    if (uplink->wire.context || uplink->state != UPLINK_JOINING)
        return false;
    if (!uplink->contact.addresses) {
        uint8_t *bytes = mailbox_read(uplink->settings.run_folder, MAILBOX_CONTACT);
        char *text = cursor_text(bytes_cursor(bytes));
        contact_from_text(&uplink->contact, text);
        free(text);
        arrfree(bytes);
    }
    if (uplink->contact.addresses)
        wire_open(&uplink->wire, uplink->contact.secret_key);
    return uplink->wire.context != NULL;
}

static void hear_root(struct uplink *uplink, const struct message *reply)
{
    clock_gauge_add(&uplink->clock, reply->sent_ns, reply->root_ns, clock_nanoseconds());
    uplink->root_heard_ms = uplink->state_ms = clock_milliseconds();
}

static void take_place(struct uplink *uplink, void **root_socket, const struct message *place)
{
    char *endpoint = cursor_text(place->body);
    void *parent = endpoint[0] ? wire_dial(&uplink->wire, endpoint) : *root_socket;
    uplink->parent_is_root = !endpoint[0];
    if (uplink->parent_is_root)
        *root_socket = NULL;
    free(endpoint);
    hear_root(uplink, place);
    enter_state(uplink, UPLINK_ATTACHED);
    uplink->parent = parent;
    uplink->parent_watch = wire_watch(&uplink->wire, parent);
}

static void await_place(struct uplink *uplink)
{
    struct arrival arrival;
    for (ptrdiff_t i = 0; i < arrlen(uplink->root_sockets); i++) {
        if (!wire_receive(uplink->root_sockets[i], &arrival))
            continue;
        if (arrival.message.kind == MESSAGE_PLACE)
            take_place(uplink, &uplink->root_sockets[i], &arrival.message);
        arrival_close(&arrival);
    }
}

static void read_mail(struct uplink *uplink, downward_handler *handle, void *context)
{
    uint64_t now_ms = clock_milliseconds();
    if (now_ms < uplink->next_beat_ms)
        return;
    struct message request;
    uint8_t *bytes = mailbox_read(uplink->settings.run_folder, MAILBOX_REQUEST);
    if (bytes && message_decode(bytes_cursor(bytes), &request) && request.id != uplink->mailed_request) {
        uplink->mailed_request = request.id;
        uplink->root_heard_ms = now_ms;
        handle(context, &request);
    }
    bool is_eager = now_ms - uplink->root_heard_ms < EAGER_FOR_MS;
    uplink->next_beat_ms = now_ms + (is_eager ? EAGER_MAIL_EVERY_MS : MAIL_EVERY_MS);
    uplink->mailbox_is_gone = !bytes && !mailbox_exists(uplink->settings.run_folder);
    arrfree(bytes);
}

void uplink_receive(struct uplink *uplink, downward_handler *handle, void *context)
{
    if (uplink->state == UPLINK_BY_MAIL)
        read_mail(uplink, handle, context);
    await_place(uplink);
    struct arrival arrival;
    for (int i = 0; i < MOST_ARRIVALS_PER_TURN && wire_receive(uplink->parent, &arrival); i++) {
        const struct message *message = &arrival.message;
        if (message->kind == MESSAGE_RECEIPT && message->node == uplink->token) {
            hear_root(uplink, message);
            outbox_confirm(&uplink->outbox, message->id, message->sent_ns);
            uplink->has_receipt = true;
        } else {
            handle(context, message);
        }
        arrival_close(&arrival);
    }
}

/* One message waits in each socket until that connects. Asking again takes new sockets, so that the root
 * never gives several places at once. */
static void ask_for_place(struct uplink *uplink, uint64_t now_ms)
{
    if (!uplink->wire.context || now_ms < uplink->next_beat_ms)
        return;
    uplink->next_beat_ms = now_ms + 2 * (uint64_t)JOIN_PATIENCE_MS;
    hang_up(uplink, false);
    struct message join = join_message(uplink);
    FOR_EACH (address, uplink->contact.addresses) {
        char *endpoint = text_format("%s:%u", *address, uplink->contact.port);
        arrput(uplink->root_sockets, wire_dial(&uplink->wire, endpoint));
        wire_send(arrlast(uplink->root_sockets), 0, &join);
        free(endpoint);
    }
}

static void send_events(struct uplink *uplink, uint64_t now_ms)
{
    struct message event = own_message(uplink, MESSAGE_EVENT);
    if (now_ms >= uplink->next_beat_ms) {
        uplink->next_beat_ms = now_ms + SIGN_OF_LIFE_EVERY_MS;
        wire_send(uplink->parent, 0, &event);
    }
    /* Each has a later time than the one before, by which a receipt tells what the root has seen. */
    for (event.sent_ns++; outbox_next(&uplink->outbox, &event); event.sent_ns++)
        wire_send(uplink->parent, 0, &event);
}

static bool mailbox_has_room(struct uplink *uplink)
{
    if (uplink->mail_bytes > MOST_MAIL_BYTES &&
        !mailbox_holds(uplink->settings.run_folder, uplink->token, uplink->last_event_serial))
        uplink->mail_bytes = 0;
    return uplink->mail_bytes <= MOST_MAIL_BYTES;
}

/* Returns false if the directory does not take them. */
static bool post_events(struct uplink *uplink)
{
    struct message event = own_message(uplink, MESSAGE_EVENT);
    bool is_taken = true;
    while (outbox_next(&uplink->outbox, &event) && mailbox_has_room(uplink)) {
        is_taken = post(uplink, &event);
        if (!is_taken)
            break;
        uplink->last_event_serial = uplink->mail_serial - 1;
        uplink->mail_bytes += (size_t)(event.body.end - event.body.at) + LEAST_FILE_BYTES;
        outbox_confirm(&uplink->outbox, event.id, 0);
    }
    outbox_rewind(&uplink->outbox);
    return is_taken;
}

void uplink_advance(struct uplink *uplink)
{
    uint64_t now_ms = clock_milliseconds();
    uint64_t waited_ms = now_ms - uplink->state_ms;
    uint64_t join_patience_ms = uplink->insists_on_tcp ? INSISTENT_JOIN_PATIENCE_MS : JOIN_PATIENCE_MS;
    if (uplink->state == UPLINK_ATTACHED &&
        (waited_ms > LINK_PATIENCE_MS || wire_is_broken(uplink->parent_watch))) {
        uplink->had_dead_place = !uplink->has_receipt;
        enter_state(uplink, UPLINK_JOINING);
    } else if (uplink->state == UPLINK_JOINING && waited_ms > join_patience_ms && uplink->has_mailbox) {
        enter_state(uplink, UPLINK_BY_MAIL);
    }
    if (uplink->state == UPLINK_JOINING)
        ask_for_place(uplink, now_ms);
    else if (uplink->state == UPLINK_ATTACHED)
        send_events(uplink, now_ms);
    else if (!post_events(uplink) && uplink->settings.transport == CHOOSE_AUTO &&
             mailbox_exists(uplink->settings.run_folder))
        enter_state(uplink, UPLINK_JOINING);
}

void uplink_send(struct uplink *uplink, const struct message *message)
{
    if (uplink->state == UPLINK_ATTACHED)
        wire_send(uplink->parent, 0, message);
    else if (uplink->state == UPLINK_BY_MAIL && message->kind == MESSAGE_ANSWER)
        post(uplink, message);
}
