#include "launch/nodes/fleet.h"

#include <inttypes.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "launch/dismissal.h"
#include "launch/nodes/orders.h"
#include "launch/spread/spread.h"

enum {
    /* A node that has been silent for longer is not waited for. One that posts says something each second. */
    ANSWERS_IF_HEARD_WITHIN_MS = 2500,
    ORDER_PATIENCE_MS = 3000,
    STACKS_PATIENCE_MS = 10 * 1000,
    /* Time for a node to find another way to the root. */
    FINISH_PATIENCE_MS = LINK_PATIENCE_MS + JOIN_PATIENCE_MS + 1000,
    ASK_AGAIN_MS = 500,
    LEAVE_PATIENCE_MS = 500,
    CHECK_EVERY_MS = 2,
    CHECK_DYING_EVERY_MS = 50
};

static int announce(const struct fleet *fleet, char *const *launch_command, struct error *err)
{
    enum transport_choice transport = fleet->settings.transport;
    bool listens =
        transport == CHOOSE_TCP || (transport == CHOOSE_AUTO && command_may_span_nodes(launch_command));
    char *contact = listens ? tree_root_listen(fleet->tree, err) : NULL;
    if (listens && !contact && transport == CHOOSE_TCP)
        return -1;
    if (listens && !contact)
        tell_user("%s; other nodes can only report through the run directory", err->text);
    struct utsname system;
    uname(&system);
    setenv(ROOT_HOST_VARIABLE, system.nodename, true);
    setenv(RUN_FOLDER_VARIABLE, fleet->run_folder, true);
    setenv(TRANSPORT_VARIABLE, TRANSPORT_CHOICE_NAMES[transport], true);
    unsetenv(DEBUGGED_VARIABLE);
    if (contact)
        setenv(CONTACT_VARIABLE, contact, true);
    else
        unsetenv(CONTACT_VARIABLE);
    free(contact);
    return 0;
}

struct fleet *fleet_create(const struct run_request *request, char *const *launch_command,
                           const char *run_folder, struct error *err)
{
    struct fleet *fleet = NEW(struct fleet);
    char *absolute = realpath(run_folder, NULL);
    fleet->run_folder = absolute ? absolute : text_copy(run_folder);
    fleet->settings = tree_settings_for(request->transport, fleet->run_folder);
    fleet->tree = tree_root_create(&fleet->settings, request->fan_out, err);
    if (fleet->tree && announce(fleet, launch_command, err) == 0)
        return fleet;
    fleet_destroy(fleet);
    return NULL;
}

void fleet_take_command(struct fleet *fleet, struct agent *agent, const struct replay *replay)
{
    fleet->agent = agent;
    fleet->replay = replay;
    journal_note(agent->journal, NOTE_NODE, VALUES(ROOT_NODE, TRANSPORT_NONE), getenv(ROOT_HOST_VARIABLE));
}

static bool has_live_process(const struct fleet *fleet, const struct far_node *node)
{
    FOR_EACH (process, far_node_processes(node, fleet->replay->run)) {
        if (!(*process)->end.happened && !(*process)->exit.stack && (*process)->stop == STOP_NONE)
            return true;
    }
    return false;
}

static void update_node(struct fleet *fleet, struct far_node *node, const struct tree_node *link)
{
    bool was_lost = node->is_lost;
    far_node_update(node, link, fleet->agent->journal, fleet->agent->start_ms);
    if (node->is_lost == was_lost || !has_live_process(fleet, node))
        return;
    char *host = text_printable(link->host);
    tell_user(node->is_lost ? "node %s does not answer; the other nodes are still watched"
                            : "node %s is back",
              host);
    free(host);
}

static void list_links(struct fleet *fleet)
{
    fleet->listed_ms = clock_milliseconds();
    tree_root_list_nodes(fleet->tree, &fleet->links);
}

static void collect_far_nodes(struct fleet *fleet)
{
    /* Events first, so that the list has the node of each. */
    struct tree_event *events = tree_root_take_events(fleet->tree, TREE_LANE_RECORD);
    list_links(fleet);
    for (ptrdiff_t i = 0; i < arrlen(fleet->links); i++) {
        if (i == arrlen(fleet->nodes))
            arrput(fleet->nodes, ((struct far_node){.number = (uint32_t)i + 1}));
        update_node(fleet, &fleet->nodes[i], &fleet->links[i]);
    }
    FOR_EACH (event, events) {
        far_node_take_parcel(&fleet->nodes[event->node], event, fleet->agent->journal, fleet->look);
        arrfree(event->body);
        if (journal_is_full(fleet->agent->journal))
            agent_store(fleet->agent);
    }
    arrfree(events);
    journal_show(fleet->agent->journal);
}

void fleet_collect(struct fleet *fleet)
{
    agent_collect(fleet->agent);
    collect_far_nodes(fleet);
}

static size_t count_listeners(const struct fleet *fleet)
{
    uint64_t now_ms = clock_milliseconds();
    size_t count = 0;
    FOR_EACH (link, fleet->links)
        count += link->transport != TRANSPORT_NONE && now_ms - link->heard_ms < ANSWERS_IF_HEARD_WITHIN_MS;
    return count;
}

/* Returns the sum of the answers that came in time. The root's own ranks are served meanwhile. */
static uint64_t give_order(struct fleet *fleet, enum order order, const uint8_t *body, uint64_t patience_ms)
{
    if (!fleet->nodes)
        return 0;
    tree_root_ask(fleet->tree, TREE_LANE_RECORD, order, bytes_cursor(body));
    uint64_t deadline_ms = clock_milliseconds() + patience_ms;
    uint8_t *folded = NULL;
    for (bool is_answered = false; !is_answered && clock_milliseconds() < deadline_ms;) {
        sleep_milliseconds(CHECK_EVERY_MS);
        size_t answers = tree_root_answers(fleet->tree, &folded);
        if (fleet->is_finished)
            list_links(fleet);
        else
            fleet_collect(fleet);
        is_answered = answers >= count_listeners(fleet);
    }
    struct cursor in = bytes_cursor(folded);
    uint64_t sum = 0;
    cursor_varint(&in, &sum);
    arrfree(folded);
    return sum;
}

void fleet_look(struct fleet *fleet, uint64_t stall_ms)
{
    agent_look(fleet->agent, stall_ms);
    fleet->look = (struct current_look){fleet->look.number + 1, clock_milliseconds()};
    uint8_t *body = NULL;
    bytes_put_varint(&body, fleet->look.number);
    give_order(fleet, ORDER_LOOK, body, ORDER_PATIENCE_MS);
    arrfree(body);
}

static const struct far_node *far_node_of(const struct fleet *fleet, const struct process *process)
{
    return process->node->number == ROOT_NODE ? NULL : &fleet->nodes[process->node->number - 1];
}

static void put_process(uint8_t **body, const struct far_node *node, const struct process *process)
{
    bytes_put_varint(body, node->link.token);
    bytes_put_varint(body, process->number - first_stream_of_node(node->number));
}

void fleet_take_stacks(struct fleet *fleet, const struct stack_wish *wishes)
{
    uint8_t *body = NULL;
    FOR_EACH (wish, wishes) {
        const struct far_node *node = far_node_of(fleet, wish->process);
        if (!node) {
            agent_take_stacks(fleet->agent, wish->process->number, wish->thread_ids);
            continue;
        }
        put_process(&body, node, wish->process);
        bytes_put_varint(&body, arrlenu(wish->thread_ids));
        FOR_EACH (id, wish->thread_ids)
            bytes_put_varint(&body, (uint64_t)*id);
    }
    if (body)
        give_order(fleet, ORDER_STACKS, body, STACKS_PATIENCE_MS);
    arrfree(body);
}

uint64_t fleet_single_out_pollers(struct fleet *fleet)
{
    uint64_t shortest_ms = agent_single_out_pollers(fleet->agent);
    FOR_EACH (node, fleet->nodes) {
        uint64_t polling_ms = node->is_lost ? 0 : node->label.polling_ms;
        if (polling_ms && (!shortest_ms || polling_ms < shortest_ms))
            shortest_ms = polling_ms;
    }
    return shortest_ms;
}

bool fleet_has_lapsed_poller(const struct fleet *fleet)
{
    FOR_EACH (node, fleet->nodes) {
        if (node->label.has_lapsed_poller)
            return true;
    }
    return agent_has_lapsed_poller(fleet->agent);
}

uint64_t fleet_quiet_ms(const struct fleet *fleet, const struct process *process)
{
    const struct far_node *node = far_node_of(fleet, process);
    const struct watched_process *watched = node ? NULL : agent_find_process(fleet->agent, process->number);
    uint64_t least_ms = UINT64_MAX;
    FOR_EACH (stream, watched ? watched->streams : NULL) {
        uint64_t quiet_ms = clock_milliseconds() - stream->last_event_ms;
        least_ms = quiet_ms < least_ms ? quiet_ms : least_ms;
    }
    FOR_EACH (stream, node ? process->streams : NULL) {
        uint64_t quiet_ms = far_node_quiet_ms(node, (*stream)->number);
        least_ms = quiet_ms < least_ms ? quiet_ms : least_ms;
    }
    return least_ms;
}

bool fleet_stop_far_ranks(struct fleet *fleet, const struct process *const *ranks)
{
    uint8_t *body = NULL;
    bool has_near_rank = false;
    FOR_EACH (process, ranks) {
        const struct far_node *node = far_node_of(fleet, *process);
        has_near_rank |= !node;
        if (node && !(*process)->end.happened)
            put_process(&body, node, *process);
    }
    if (body)
        give_order(fleet, ORDER_STOP, body, ORDER_PATIENCE_MS);
    arrfree(body);
    bool has_stopped = false;
    FOR_EACH (process, ranks)
        has_stopped |= (*process)->stop != STOP_NONE;
    return !has_near_rank && has_stopped;
}

/* Slurm kills an agent with its last rank, and then it has nothing more to say. */
static bool awaits_last_words(const struct fleet *fleet)
{
    uint64_t now_ms = clock_milliseconds();
    FOR_EACH (node, fleet->nodes) {
        bool is_talking = now_ms - node->link.heard_ms < 2 * (uint64_t)SIGN_OF_LIFE_EVERY_MS;
        if (!node->label.is_last && !node->is_lost &&
            (is_talking || !node->parcel_ms || has_live_process(fleet, node)))
            return true;
    }
    return false;
}

void fleet_expect_end(struct fleet *fleet)
{
    FOR_EACH (node, fleet->nodes)
        node->job_is_over = true;
}

void fleet_finish_far_nodes(struct fleet *fleet)
{
    fleet_expect_end(fleet);
    tree_root_read_mail(fleet->tree);
    collect_far_nodes(fleet);
    uint64_t start_ms = clock_milliseconds();
    uint64_t ask_ms = start_ms;
    while (awaits_last_words(fleet) && clock_milliseconds() - start_ms < FINISH_PATIENCE_MS) {
        if (clock_milliseconds() >= ask_ms) {
            tree_root_ask(fleet->tree, TREE_LANE_RECORD, ORDER_FINISH, (struct cursor){0});
            ask_ms += ASK_AGAIN_MS;
        }
        sleep_milliseconds(CHECK_EVERY_MS);
        collect_far_nodes(fleet);
    }
    FOR_EACH (node, fleet->nodes)
        far_node_lose(node, fleet->agent->journal, fleet->agent->start_ms);
    fleet->is_finished = true;
}

void fleet_dismiss(struct fleet *fleet)
{
    /* While the run goes on, the next look would take the place of an order that has not been answered. */
    if (!fleet->is_finished)
        give_order(fleet, ORDER_DISMISS, NULL, ORDER_PATIENCE_MS);
    else if (fleet->nodes)
        tree_root_ask(fleet->tree, TREE_LANE_RECORD, ORDER_DISMISS, (struct cursor){0});
}

void fleet_await_dismissal(struct fleet *fleet)
{
    uint64_t deadline_ms = clock_milliseconds() + LAUNCHER_GRACE_MS;
    uint64_t dying = 0;
    while ((dying = give_order(fleet, ORDER_DISMISS, NULL, ORDER_PATIENCE_MS)) > 0 &&
           clock_milliseconds() < deadline_ms)
        sleep_milliseconds(CHECK_DYING_EVERY_MS);
    if (dying > 0)
        tell_user("%" PRIu64 " of the job's processes on other nodes do not die even of SIGKILL", dying);
}

void fleet_destroy(struct fleet *fleet)
{
    if (!fleet)
        return;
    fleet->is_finished = true;
    give_order(fleet, ORDER_LEAVE, NULL, LEAVE_PATIENCE_MS);
    tree_root_destroy(fleet->tree);
    FOR_EACH (node, fleet->nodes)
        arrfree(node->event_ms);
    arrfree(fleet->nodes);
    arrfree(fleet->links);
    free(fleet->run_folder);
    free(fleet);
}
