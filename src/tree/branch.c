#include "tree/branch.h"

#include "base/clock.h"
#include "base/containers.h"
#include "tree/children.h"
#include "tree/service.h"
#include "tree/uplink.h"

enum {
    /* What has come by then goes up without the rest, which follows piece by piece. */
    GATHER_PATIENCE_MS = 300,
    TURN_EVERY_MS = 50,
    MOST_ARRIVALS_PER_TURN = 256
};

/* The answers to the newest request that have not gone up yet. */
struct gathering {
    uint64_t id;
    uint64_t code;
    uint64_t deadline_ms;
    route_id *awaited; /* vectors */
    uint8_t *folded;
    uint64_t nodes;
    bool has_own;
};

struct tree_branch {
    struct service service;
    struct uplink uplink;
    struct children children;
    struct gathering gathering;
    uint8_t *request_body; /* a vector */
    bool request_is_new;
};

static void take_request(struct tree_branch *branch, const struct message *request)
{
    struct gathering *gathering = &branch->gathering;
    if (request->id <= gathering->id)
        return;
    arrfree(gathering->awaited);
    arrfree(gathering->folded);
    *gathering = (struct gathering){
        .id = request->id, .code = request->code, .deadline_ms = clock_milliseconds() + GATHER_PATIENCE_MS};
    /* A node that has turned to the run directory is nobody's parent any more. */
    if (branch->uplink.state == UPLINK_ATTACHED)
        gathering->awaited = children_broadcast(&branch->children, request);
    arrfree(branch->request_body);
    bytes_append(&branch->request_body, request->body);
    branch->request_is_new = true;
}

static void take_from_above(void *context, const struct message *message)
{
    struct tree_branch *branch = context;
    if (message->kind == MESSAGE_REQUEST)
        take_request(branch, message);
    else if (message->kind == MESSAGE_RECEIPT)
        children_send(&branch->children, message);
}

static void fold(struct tree_branch *branch, struct cursor answer, uint64_t nodes)
{
    branch->uplink.settings.reduce(&branch->gathering.folded, answer);
    branch->gathering.nodes += nodes;
}

static void take_from_below(struct tree_branch *branch, const struct arrival *arrival)
{
    const struct message *message = &arrival->message;
    struct gathering *gathering = &branch->gathering;
    if (message->kind == MESSAGE_EVENT) {
        children_notice(&branch->children, arrival);
        uplink_send(&branch->uplink, message);
    } else if (message->kind == MESSAGE_ANSWER && message->id == gathering->id) {
        fold(branch, message->body, message->nodes_answered);
        for (ptrdiff_t i = arrlen(gathering->awaited) - 1; i >= 0; i--) {
            if (gathering->awaited[i] == arrival->route)
                arrdelswap(gathering->awaited, i);
        }
    }
}

static void pass_answers_up(struct tree_branch *branch)
{
    struct gathering *gathering = &branch->gathering;
    bool is_whole = gathering->has_own && arrlen(gathering->awaited) == 0;
    if (gathering->nodes == 0 || (!is_whole && clock_milliseconds() < gathering->deadline_ms))
        return;
    uplink_send(&branch->uplink, &(struct message){.kind = MESSAGE_ANSWER,
                                                   .node = branch->uplink.token,
                                                   .id = gathering->id,
                                                   .code = gathering->code,
                                                   .nodes_answered = gathering->nodes,
                                                   .body = bytes_cursor(gathering->folded)});
    arrfree(gathering->folded);
    gathering->nodes = 0;
}

static long take_turn(void *vertex, zmq_pollitem_t **sockets)
{
    struct tree_branch *branch = vertex;
    struct uplink *uplink = &branch->uplink;
    struct error ignored;
    /* A node that gets no port only has no children. */
    if (uplink_find_contact(uplink))
        branch->children.socket =
            wire_listen(&uplink->wire, uplink->settings.interface, &uplink->port, &ignored);
    wire_admit(&uplink->wire);
    uplink_receive(uplink, take_from_above, branch);
    struct arrival arrival;
    for (int i = 0; i < MOST_ARRIVALS_PER_TURN && wire_receive(branch->children.socket, &arrival); i++) {
        take_from_below(branch, &arrival);
        arrival_close(&arrival);
    }
    uplink_advance(uplink);
    pass_answers_up(branch);

    service_watch(sockets, uplink->wire.doorman);
    service_watch(sockets, branch->children.socket);
    service_watch(sockets, uplink->parent);
    service_watch(sockets, uplink->parent_watch);
    FOR_EACH (socket, uplink->root_sockets)
        service_watch(sockets, *socket);
    return TURN_EVERY_MS;
}

struct tree_branch *tree_branch_create(const struct tree_settings *settings, const char *host,
                                       const char *contact, struct error *err)
{
    struct tree_branch *branch = NEW(struct tree_branch);
    uplink_open(&branch->uplink, settings, host, contact);
    service_prepare(&branch->service, take_turn, branch);
    if (!branch->uplink.has_mailbox && !branch->uplink.contact.addresses)
        fail(err, "%s has neither the run directory nor a port to report to", host);
    else if (service_start(&branch->service, err) == 0)
        return branch;
    tree_branch_destroy(branch);
    return NULL;
}

void tree_branch_destroy(struct tree_branch *branch)
{
    if (!branch)
        return;
    service_stop(&branch->service);
    children_free(&branch->children);
    uplink_close(&branch->uplink);
    arrfree(branch->gathering.awaited);
    arrfree(branch->gathering.folded);
    arrfree(branch->request_body);
    free(branch);
}

uint64_t tree_branch_token(const struct tree_branch *branch)
{
    return branch->uplink.token;
}

uint64_t tree_branch_send(struct tree_branch *branch, uint8_t *event)
{
    service_lock(&branch->service);
    uint64_t place = outbox_add(&branch->uplink.outbox, event);
    service_unlock(&branch->service);
    service_wake(&branch->service);
    return place;
}

struct branch_state tree_branch_state(struct tree_branch *branch)
{
    service_lock(&branch->service);
    const struct uplink *uplink = &branch->uplink;
    struct branch_state state = {uplink->outbox.delivered, uplink->outbox.bytes,
                                 clock_milliseconds() - uplink->root_heard_ms,
                                 uplink->state == UPLINK_BY_MAIL, uplink->mailbox_is_gone};
    service_unlock(&branch->service);
    return state;
}

bool tree_branch_take_request(struct tree_branch *branch, struct tree_request *request)
{
    service_lock(&branch->service);
    bool is_new = branch->request_is_new;
    if (is_new)
        *request = (struct tree_request){branch->gathering.id, branch->gathering.code, branch->request_body};
    branch->request_body = NULL;
    branch->request_is_new = false;
    service_unlock(&branch->service);
    return is_new;
}

void tree_branch_answer(struct tree_branch *branch, uint64_t request_id, struct cursor answer)
{
    service_lock(&branch->service);
    if (request_id == branch->gathering.id) {
        fold(branch, answer, 1);
        branch->gathering.has_own = true;
    }
    service_unlock(&branch->service);
    service_wake(&branch->service);
}
