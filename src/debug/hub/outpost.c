#include "debug/hub/outpost.h"

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "debug/hub/desk.h"
#include "debug/hub/envelope.h"
#include "debug/hub/patience.h"
#include "launch/nodes/orders.h"

enum {
    FULL_BATCH_BYTES = 256 * 1024,
    /* While the root has yet to take so much, the guests are not read, and count what they leave out. */
    MOST_KEPT_BYTES = 4 * 1024 * 1024
};

struct outpost {
    struct node_companion companion;
    question_finder *find;
    const struct node_facilities *facilities;
    struct desk *desk;
    uint8_t *events; /* a vector of the lines that have yet to be sent */
    bool is_summoned;
    bool has_told_opening;
    bool is_cut_off; /* for good */
    bool is_congested;
    struct error trouble;
};

static void send_events(struct outpost *outpost)
{
    if (outpost->events)
        tree_branch_send(outpost->facilities->branch, TREE_LANE_QUESTIONS, outpost->events);
    outpost->events = NULL;
}

static void take_event(void *context, json_t *event)
{
    struct outpost *outpost = context;
    /* The root looks a new guest's process up in its record. */
    if (text_equal(json_string_value(json_object_get(event, "event")), "came"))
        outpost->facilities->flush(outpost->facilities->node);
    envelope_append(&outpost->events, event);
    arrput(outpost->events, '\n');
    json_decref(event);
    if (arrlenu(outpost->events) >= FULL_BATCH_BYTES)
        send_events(outpost);
}

static bool tend(void *context)
{
    struct outpost *outpost = context;
    send_events(outpost);
    return outpost->facilities->tend(outpost->facilities->node);
}

static void summon(struct outpost *outpost)
{
    if (outpost->is_summoned)
        return;
    outpost->is_summoned = true;
    tree_branch_insist_on_tcp(outpost->facilities->branch);
    desk_open(outpost->desk, &outpost->trouble);
}

static void tell_opening(struct outpost *outpost)
{
    char *trouble = outpost->trouble.text[0] ? text_printable(outpost->trouble.text) : NULL;
    take_event(outpost, json_pack("{ssss*}", "event", NODE_OPENED_EVENT, "trouble", trouble));
    free(trouble);
    outpost->has_told_opening = true;
}

static bool has_guests(const struct outpost *outpost)
{
    json_t *ranks = desk_ranks(outpost->desk);
    bool has_some = json_array_size(ranks) > 0;
    json_decref(ranks);
    return has_some;
}

/* Nobody could end a pause on a node that the root cannot reach. */
static void follow_link(struct outpost *outpost)
{
    struct branch_state state = tree_branch_state(outpost->facilities->branch);
    bool has_lost_root = state.root_silent_ms > ROOT_SILENCE_PATIENCE_MS && has_guests(outpost);
    outpost->is_cut_off = state.uses_directory || state.root_has_left || has_lost_root;
    outpost->is_congested = state.kept_bytes > MOST_KEPT_BYTES && !outpost->is_cut_off;
    if (outpost->is_cut_off)
        desk_close(outpost->desk);
    if (has_lost_root && !state.uses_directory) {
        fail(&outpost->trouble,
             "the node was cut off for %d seconds, and has let its ranks run on without the debugger",
             ROOT_SILENCE_PATIENCE_MS / MILLISECONDS_PER_SECOND);
        tell_opening(outpost);
    }
}

static uint8_t *fold(const void *context, uint8_t *const *answers)
{
    const struct outpost *outpost = context;
    return envelope_fold_sealed(answers, outpost->find);
}

static void begin(void *self, const struct node_facilities *facilities)
{
    struct outpost *outpost = self;
    outpost->facilities = facilities;
    outpost->desk = desk_create(facilities->agent, (struct desk_owner){tend, take_event, outpost});
    tree_branch_fold_with(facilities->branch, (struct answer_folder){fold, outpost});
    if (getenv(DEBUGGED_VARIABLE))
        summon(outpost);
}

static void list_descriptors(void *self, int **descriptors)
{
    struct outpost *outpost = self;
    arrput(*descriptors, tree_branch_bell(outpost->facilities->branch));
    if (!outpost->is_congested)
        desk_list_descriptors(outpost->desk, descriptors);
}

static json_t *take_orders(struct outpost *outpost, json_t *orders)
{
    summon(outpost);
    if (!outpost->has_told_opening)
        tell_opening(outpost);
    if (text_equal(json_string_value(json_object_get(orders, "op")), "orders"))
        desk_give_orders(outpost->desk, orders);
    return envelope_answer(outpost->desk, NULL, NULL, NULL);
}

static json_t *take_question(struct outpost *outpost, json_t *request)
{
    const json_t *body = json_object_get(request, "body");
    const struct question *question = envelope_question(request, outpost->find);
    json_t *answer = envelope_answer(outpost->desk, question, body, json_object_get(request, "ranks"));
    /* So that the root's record is no older than the answer. */
    outpost->facilities->flush(outpost->facilities->node);
    return answer;
}

static void serve_lane(struct outpost *outpost, enum tree_lane lane,
                       json_t *(*take)(struct outpost *, json_t *))
{
    struct tree_request request;
    if (!tree_branch_take_request(outpost->facilities->branch, lane, &request))
        return;
    json_t *contents = envelope_read(bytes_cursor(request.body));
    json_t *answer = take(outpost, contents);
    uint8_t *sealed = envelope_seal(answer);
    send_events(outpost);
    tree_branch_answer(outpost->facilities->branch, &request, bytes_cursor(sealed));
    arrfree(sealed);
    json_decref(answer);
    json_decref(contents);
    arrfree(request.body);
}

static void serve(void *self)
{
    struct outpost *outpost = self;
    tree_branch_silence_bell(outpost->facilities->branch);
    serve_lane(outpost, TREE_LANE_STANDING, take_orders);
    serve_lane(outpost, TREE_LANE_QUESTIONS, take_question);
    if (!outpost->is_summoned)
        return;
    if (!outpost->is_cut_off)
        follow_link(outpost);
    if (!outpost->is_congested)
        desk_serve(outpost->desk);
    send_events(outpost);
}

static void end(void *self)
{
    struct outpost *outpost = self;
    desk_destroy(outpost->desk);
    send_events(outpost);
}

struct outpost *outpost_create(question_finder *find)
{
    struct outpost *outpost = NEW(struct outpost);
    outpost->companion = (struct node_companion){begin, list_descriptors, serve, end, outpost};
    outpost->find = find;
    return outpost;
}

void outpost_destroy(struct outpost *outpost)
{
    free(outpost);
}

const struct node_companion *outpost_companion(const struct outpost *outpost)
{
    return &outpost->companion;
}
