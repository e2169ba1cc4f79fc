#include "launch/nodes/node_agent.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "agent/agent.h"
#include "agent/parcel.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/descriptors.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "launch/dismissal.h"
#include "launch/nodes/orders.h"
#include "log/run_folder.h"
#include "tree/branch.h"

enum {
    SEND_EVERY_MS = 250,
    POST_EVERY_MS = 1000,
    /* Past this the rings are left to fill, so the ranks wait, and in the end go unrecorded. */
    MOST_KEPT_BYTES = 64 * 1024 * 1024,
    /* With no rank to serve, it waits this long for a silent root. */
    ROOT_PATIENCE_MS = 20 * 1000,
    ROOT_PATIENCE_AT_END_MS = LINK_PATIENCE_MS,
    /* Stopped processes are ended after this long, in case the order to do so was lost. */
    DISMISSAL_PATIENCE_MS = 10 * 1000
};

struct node_agent {
    struct tree_settings settings;
    struct tree_branch *branch;
    struct agent *agent;
    const struct node_companion *companion;
    struct node_facilities facilities;
    struct branch_state state; /* as of the last turn */
    struct parcel_label label; /* of the next parcel */
    uint64_t last_place;       /* of the last parcel */
    uint64_t sent_ms;
    uint64_t busy_ms; /* when it last had a rank or an order */
    uint64_t ticket;  /* the last of the hub's that a parcel covers */
    uint64_t ticket_place;
    struct identified_process *condemned; /* a vector: their record has ended */
    struct dismissal *dismissals;         /* a vector */
    uint64_t stopped_ms;                  /* when the last of them was stopped */
    bool is_finished;
    bool is_terminated;
    bool may_leave;
};

static void send_parcel(void *context, const struct batch batches[LANE_COUNT])
{
    struct node_agent *node = context;
    node->label.polling_ms = agent_single_out_pollers(node->agent);
    node->label.has_lapsed_poller = agent_has_lapsed_poller(node->agent);
    node->last_place = tree_branch_send(node->branch, TREE_LANE_RECORD, parcel_pack(&node->label, batches));
    node->label.look = 0;
    node->sent_ms = clock_milliseconds();
}

static bool has_live_rank(const struct node_agent *node)
{
    FOR_EACH (process, node->is_finished ? NULL : node->agent->processes) {
        if (!(*process)->has_ended)
            return true;
    }
    return false;
}

static bool has_news_of_death(const struct agent *agent)
{
    FOR_EACH (process, agent->processes) {
        if ((*process)->death_order)
            return arrlen(agent->journal->batches[LANE_EVENTS].bytes) > 0;
    }
    return false;
}

static bool can_collect(const struct node_agent *node, const struct branch_state *state)
{
    return !node->is_finished && state->kept_bytes <= MOST_KEPT_BYTES;
}

/* Slurm may kill this agent as soon as a rank has died, so a death goes out at once. */
static void collect(struct node_agent *node, const struct branch_state *state)
{
    struct ring_hub *hub = node->agent->rings->hub;
    if (state->delivered >= node->ticket_place)
        hub->tickets_served = node->ticket;
    if (!can_collect(node, state))
        return;
    uint64_t ticket = hub->tickets_drawn;
    agent_collect(node->agent);
    bool is_due =
        clock_milliseconds() - node->sent_ms >= (state->uses_directory ? POST_EVERY_MS : SEND_EVERY_MS);
    if (is_due || ticket != node->ticket || has_news_of_death(node->agent)) {
        agent_note_troubles(node->agent);
        agent_store(node->agent);
    }
    if (ticket != node->ticket) {
        node->ticket = ticket;
        node->ticket_place = node->last_place;
    }
}

static void condemn(struct node_agent *node, const struct watched_process *process)
{
    if (process && !process->has_ended && !process->death_order && process->life.pid)
        arrput(node->condemned, ((struct identified_process){process->life.pid, process->life.start_time}));
}

/* Gives the next process that the order names, or 0 for another node's. */
static bool next_process(const struct node_agent *node, struct cursor *body, uint32_t *process)
{
    uint64_t token = 0;
    uint64_t number = 0;
    bool has_next = cursor_varint(body, &token) && cursor_varint(body, &number);
    *process = token == tree_branch_token(node->branch) ? (uint32_t)number : 0;
    return has_next;
}

static void look(struct node_agent *node, struct cursor body)
{
    agent_look_for_root(node->agent);
    cursor_varint(&body, &node->label.look);
    agent_store(node->agent);
}

static void take_stacks(struct node_agent *node, struct cursor body)
{
    uint32_t process = 0;
    uint64_t count = 0;
    while (next_process(node, &body, &process) && cursor_varint(&body, &count)) {
        pid_t *thread_ids = NULL;
        for (uint64_t id = 0; count-- > 0 && cursor_varint(&body, &id);)
            arrput(thread_ids, (pid_t)id);
        if (process)
            agent_take_stacks(node->agent, process, thread_ids);
        arrfree(thread_ids);
    }
    agent_store(node->agent);
}

static void stop_processes(struct node_agent *node, struct cursor body)
{
    for (uint32_t process = 0; next_process(node, &body, &process);) {
        if (!process)
            continue;
        condemn(node, agent_find_process(node->agent, process));
        agent_stop_process(node->agent, process, STOP_HANG);
        node->stopped_ms = clock_milliseconds();
    }
    agent_store(node->agent);
}

static void finish(struct node_agent *node, struct cursor body)
{
    (void)body;
    FOR_EACH (process, node->agent->processes)
        condemn(node, *process);
    node->label.is_last = true;
    agent_finish(node->agent);
    node->is_finished = true;
}

static void dismiss(struct node_agent *node, struct cursor body)
{
    (void)body;
    pid_t *family = NULL;
    FOR_EACH (process, node->condemned) {
        if (process_is_alive(*process))
            arrput(family, process->pid);
    }
    arrfree(node->condemned);
    if (family) {
        process_tree_expand(&family);
        arrput(node->dismissals, dismissal_begin(family));
    }
    arrfree(family);
}

static void leave(struct node_agent *node, struct cursor body)
{
    (void)body;
    node->may_leave = true;
}

static const struct {
    void (*obey)(struct node_agent *node, struct cursor body);
    bool writes_record;
} ORDERS[ORDER_KINDS] = {
    [ORDER_LOOK] = {look, true},           [ORDER_STACKS] = {take_stacks, true},
    [ORDER_STOP] = {stop_processes, true}, [ORDER_FINISH] = {finish, true},
    [ORDER_DISMISS] = {dismiss, false},    [ORDER_LEAVE] = {leave, false},
};

static uint64_t count_dying(const struct node_agent *node)
{
    uint64_t count = 0;
    FOR_EACH (dismissal, node->dismissals) {
        FOR_EACH (member, dismissal->members)
            count += process_is_alive(member->process);
    }
    return count;
}

static void obey_root(struct node_agent *node)
{
    struct tree_request request;
    if (!tree_branch_take_request(node->branch, TREE_LANE_RECORD, &request))
        return;
    if (request.code < ORDER_KINDS && !(node->is_finished && ORDERS[request.code].writes_record))
        ORDERS[request.code].obey(node, bytes_cursor(request.body));
    uint8_t *answer = NULL;
    bytes_put_varint(&answer, count_dying(node));
    tree_branch_answer(node->branch, &request, bytes_cursor(answer));
    arrfree(answer);
    arrfree(request.body);
    node->busy_ms = clock_milliseconds();
}

static void advance_dismissals(struct node_agent *node)
{
    if (node->condemned && !node->is_finished &&
        clock_milliseconds() - node->stopped_ms > DISMISSAL_PATIENCE_MS)
        dismiss(node, (struct cursor){0});
    dismissals_advance(&node->dismissals);
}

static bool is_needed(struct node_agent *node, const struct branch_state *state)
{
    uint64_t now_ms = clock_milliseconds();
    if (has_live_rank(node))
        node->busy_ms = now_ms;
    if (arrlen(node->dismissals) > 0)
        return true;
    if (node->may_leave ||
        (node->is_terminated && !has_live_rank(node) && state->delivered == node->last_place))
        return false;
    if (state->root_has_left)
        return false;
    uint64_t patience_ms = node->is_finished && !node->condemned ? ROOT_PATIENCE_AT_END_MS : ROOT_PATIENCE_MS;
    return now_ms - node->busy_ms < patience_ms || state->root_silent_ms < patience_ms;
}

static bool tend(void *context)
{
    struct node_agent *node = context;
    node->state = tree_branch_state(node->branch);
    collect(node, &node->state);
    obey_root(node);
    advance_dismissals(node);
    return !node->is_finished;
}

static void flush(void *context)
{
    struct node_agent *node = context;
    if (!can_collect(node, &node->state))
        return;
    agent_collect(node->agent);
    if (arrlen(node->agent->journal->batches[LANE_EVENTS].bytes) > 0)
        agent_store(node->agent);
}

static void wait_for_news(struct node_agent *node, int signals)
{
    int *descriptors = NULL;
    arrput(descriptors, signals);
    if (can_collect(node, &node->state))
        arrput(descriptors, node->agent->death_watch);
    node->companion->list_descriptors(node->companion->self, &descriptors);
    await_descriptors(descriptors, DRAIN_EVERY_MS);
    arrfree(descriptors);
    struct signalfd_siginfo info;
    while (read(signals, &info, sizeof info) == sizeof info)
        node->is_terminated |= info.ssi_signo == SIGTERM;
}

/* Closing `readiness` lets the node's first rank go on. */
static void serve(struct node_agent *node, int signals, int readiness)
{
    const struct node_companion *companion = node->companion;
    node->facilities = (struct node_facilities){node->agent, node->branch, tend, flush, node};
    companion->begin(companion->self, &node->facilities);
    close(readiness);
    do {
        wait_for_news(node, signals);
        tend(node);
        companion->serve(companion->self);
    } while (is_needed(node, &node->state));
    companion->end(companion->self);
    if (!node->is_finished)
        finish(node, (struct cursor){0});
}

/* A folder at the same path may be another run's, on a disk of this node's own. */
static const char *shared_run_folder(void)
{
    struct error ignored;
    const char *path = getenv(RUN_FOLDER_VARIABLE);
    struct run_folder *folder = path ? run_folder_open(path, &ignored) : NULL;
    char *rings = text_printable(getenv(RING_FOLDER_VARIABLE));
    bool is_shared = folder && rings && text_equal(folder->ring_folder, rings);
    free(rings);
    run_folder_destroy(folder);
    return is_shared ? path : NULL;
}

/* It must hold none of the rank's pipes, outlive the rank's process group, and not keep to the rank's core. A
 * signal that Slurm sends to a whole step is meant for the ranks. Returns a descriptor for the signals. */
static int leave_rank_behind(void)
{
    cpu_set_t all_cores;
    memset(&all_cores, UINT8_MAX, sizeof all_cores);
    sched_setaffinity(0, sizeof all_cores, &all_cores);
    setsid();
    prctl(PR_SET_NAME, "parlens-agent");
    agent_allow_many_descriptors();
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    return signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC);
}

static int run_agent(const char *ring_folder, const struct node_companion *companion, int readiness)
{
    int signals = leave_rank_behind();
    struct utsname system;
    uname(&system);
    struct error err;
    struct node_agent node = {.settings = tree_settings_for(
                                  transport_choice_named(getenv(TRANSPORT_VARIABLE)), shared_run_folder()),
                              .companion = companion,
                              .busy_ms = clock_milliseconds()};
    node.branch = tree_branch_create(&node.settings, system.nodename, getenv(CONTACT_VARIABLE), &err);
    struct ring_folder *rings = node.branch ? ring_folder_adopt_far(ring_folder) : NULL;
    if (rings) {
        struct journal *journal = journal_create(NULL, (struct journal_listener){0});
        journal->courier = (struct journal_courier){send_parcel, &node};
        node.agent = agent_create(rings, journal);
        serve(&node, signals, readiness);
        agent_destroy(node.agent);
        journal_destroy(journal);
        ring_folder_remove(rings);
    } else {
        close(readiness);
    }
    tree_branch_destroy(node.branch);
    arrfree(node.condemned);
    arrfree(node.dismissals);
    return rings ? 0 : EXIT_PARLENS_FAILED;
}

int node_agent_start(const char *ring_folder, const struct node_companion *companion)
{
    closefrom(STDERR_FILENO + 1);
    int readiness[2];
    pid_t agent = chdir("/") == 0 && pipe2(readiness, O_CLOEXEC) == 0 ? fork() : -1;
    if (agent < 0)
        return EXIT_PARLENS_FAILED;
    close(readiness[agent == 0 ? 0 : 1]);
    if (agent == 0)
        return run_agent(ring_folder, companion, readiness[1]);
    char nothing = 0;
    return read(readiness[0], &nothing, 1) == 0 ? 0 : EXIT_PARLENS_FAILED;
}
