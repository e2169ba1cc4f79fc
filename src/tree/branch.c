#include "tree/branch.h"

#include "base/clock.h"
#include "base/containers.h"
#include "tree/children.h"
#include "tree/gathering.h"
#include "tree/packing.h"
#include "tree/service.h"
#include "tree/uplink.h"

enum {
    TURN_EVERY_MS = 50,
    MOST_ARRIVALS_PER_TURN = 256
};

struct tree_branch {
    struct service service;
    struct uplink uplink;
    struct children children;
    struct gathering gatherings[TREE_LANES];
    struct answer_folder folder; /* of the companion's lanes */
    struct packing packing;
};

static void take_request(struct tree_branch *branch, const struct message *request)
{
    struct gathering *gathering = &branch->gatherings[request->lane];
    if (!gathering_begin(gathering, request))
        return;
    /* A node that has turned to the run directory is nobody's parent any more. */
    if (branch->uplink.state == UPLINK_ATTACHED)
        gathering->awaited = children_broadcast(&branch->children, request);
    if (request->lane != TREE_LANE_RECORD)
        service_ring_owner(&branch->service);
}

static void take_from_above(void *context, const struct message *message)
{
    struct tree_branch *branch = context;
    if (message->kind == MESSAGE_REQUEST)
        take_request(branch, message);
    else if (message->kind == MESSAGE_RECEIPT)
        children_send(&branch->children, message);
}

static void take_from_below(struct tree_branch *branch, const struct arrival *arrival)
{
    const struct message *message = &arrival->message;
    if (message->kind == MESSAGE_EVENT) {
        children_notice(&branch->children, arrival, &branch->gatherings[TREE_LANE_STANDING].request);
        uplink_send(&branch->uplink, message);
    } else if (message->kind == MESSAGE_ANSWER) {
        gathering_add_childs(&branch->gatherings[message->lane], arrival);
    }
}

/* Returns a vector. */
static uint8_t *fold(const struct tree_branch *branch, const struct gathering *gathering)
{
    if (gathering->request.lane != TREE_LANE_RECORD)
        return branch->folder.fold ? branch->folder.fold(branch->folder.context, gathering->answers) : NULL;
    uint8_t *folded = NULL;
    FOR_EACH (answer, gathering->answers)
        branch->uplink.settings.reduce(&folded, bytes_cursor(*answer));
    return folded;
}

static void pass_answers_up(struct tree_branch *branch, struct gathering *gathering)
{
    if (!gathering_is_due(gathering, branch->uplink.outbox.delivered))
        return;
    uint8_t *folded = fold(branch, gathering);
    struct message answer = {.kind = MESSAGE_ANSWER,
                             .lane = gathering->request.lane,
                             .node = branch->uplink.token,
                             .id = gathering->request.id,
                             .code = gathering->request.code,
                             .nodes_answered = gathering->nodes,
                             .body = bytes_cursor(folded)};
    struct uplink *uplink = &branch->uplink;
    if (answer.lane != TREE_LANE_RECORD && uplink->state == UPLINK_ATTACHED && uplink->parent_is_root) {
        outbox_add(&uplink->outbox, TREE_LANE_PACKED, packing_pack(&branch->packing, &answer));
        uplink_advance(uplink);
    } else {
        uplink_send(uplink, &answer);
    }
    arrfree(folded);
    gathering_drop_answers(gathering);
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
    for (size_t lane = 0; lane < TREE_LANES; lane++)
        pass_answers_up(branch, &branch->gatherings[lane]);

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
    packing_free(&branch->packing);
    uplink_close(&branch->uplink);
    for (size_t lane = 0; lane < TREE_LANES; lane++)
        gathering_free(&branch->gatherings[lane]);
    free(branch);
}

uint64_t tree_branch_token(const struct tree_branch *branch)
{
    return branch->uplink.token;
}

uint64_t tree_branch_send(struct tree_branch *branch, enum tree_lane lane, uint8_t *event)
{
    service_lock(&branch->service);
    uint64_t place = outbox_add(&branch->uplink.outbox, lane, event);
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

bool tree_branch_take_request(struct tree_branch *branch, enum tree_lane lane, struct tree_request *request)
{
    service_lock(&branch->service);
    struct gathering *gathering = &branch->gatherings[lane];
    const struct message *newest = &gathering->request;
    bool is_new = gathering->request_is_new;
    if (is_new)
        *request = (struct tree_request){lane, newest->id, newest->code, bytes_copy(newest->body)};
    gathering->request_is_new = false;
    service_unlock(&branch->service);
    return is_new;
}

void tree_branch_answer(struct tree_branch *branch, const struct tree_request *request, struct cursor answer)
{
    service_lock(&branch->service);
    const struct outbox *outbox = &branch->uplink.outbox;
    struct gathering *gathering = &branch->gatherings[request->lane];
    uint64_t last_place = outbox->delivered + arrlenu(outbox->events);
    if (request->id == gathering->request.id)
        gathering_add_own(gathering, answer, request->lane == TREE_LANE_RECORD ? 0 : last_place);
    service_unlock(&branch->service);
    service_wake(&branch->service);
}

void tree_branch_fold_with(struct tree_branch *branch, struct answer_folder folder)
{
    service_lock(&branch->service);
    branch->folder = folder;
    service_unlock(&branch->service);
}

void tree_branch_insist_on_tcp(struct tree_branch *branch)
{
    service_lock(&branch->service);
    branch->uplink.insists_on_tcp = true;
    service_unlock(&branch->service);
}

int tree_branch_bell(const struct tree_branch *branch)
{
    return branch->service.owners_bell;
}

void tree_branch_silence_bell(struct tree_branch *branch)
{
    service_silence_owners_bell(&branch->service);
}
