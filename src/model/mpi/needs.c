#include "model/mpi/needs.h"

#include "model/mpi/requests.h"
#include "model/mpi/shapes.h"
#include "model/mpi/windows/standing.h"

/* A guess that errs on the side of patience. */
enum {
    UNKNOWN_ELEMENT_BYTES = 1024,
    NO_NODE = -1
};

enum condition {
    ANY_MEMBER,
    ANY_PEER,
    ALL_ABSENT,
    ANY_ABSENT
};

struct condition_key {
    const struct communicator *comm;
    uint64_t condition;
    uint64_t detail; /* the first peer, or the collective's ordinal */
};

struct need_finder {
    struct wait_graph *graph;
    struct matching *matching;
    const int *rank_nodes;
    struct {
        struct condition_key key;
        int value;
    } * conditions;
    struct lock_survey *lock_surveys;
};

struct need_finder *need_finder_create(struct wait_graph *graph, struct matching *matching,
                                       const int *rank_nodes)
{
    struct need_finder *finder = NEW(struct need_finder);
    *finder = (struct need_finder){.graph = graph, .matching = matching, .rank_nodes = rank_nodes};
    return finder;
}

void need_finder_destroy(struct need_finder *finder)
{
    if (!finder)
        return;
    hmfree(finder->conditions);
    lock_surveys_free(finder->lock_surveys);
    free(finder);
}

static struct need need_of(enum need_kind kind, enum need_state state, const struct operation *operation,
                           int node)
{
    return (struct need){.kind = kind, .state = state, .operation = operation, .node = node};
}

static int member_node(const struct need_finder *finder, const struct communicator *comm, int member)
{
    return finder->rank_nodes[comm->ranks[member]];
}

/* Returns NO_NODE for a condition on the absent members when there are none. */
static int condition_node(struct need_finder *finder, const struct operation *operation,
                          enum condition condition)
{
    const struct communicator *comm = operation->comm;
    bool is_on_absent = condition == ALL_ABSENT || condition == ANY_ABSENT;
    struct peers range = {0, communicator_size(comm)};
    if (condition == ANY_PEER)
        range = communicator_peers(comm, operation->member);
    struct condition_key key = {comm, condition, is_on_absent ? operation->ordinal : (uint64_t)range.first};
    if (hmgeti(finder->conditions, key) >= 0)
        return hmget(finder->conditions, key);

    int node = wait_graph_add(finder->graph, condition == ALL_ABSENT ? GATE_ALL : GATE_ANY, false);
    int inputs = 0;
    for (int member = range.first; member < range.first + range.count; member++) {
        if (!is_on_absent || comm->members[member].collectives <= operation->ordinal) {
            wait_graph_link(finder->graph, node, member_node(finder, comm, member), LINK_BLAMES);
            inputs++;
        }
    }
    hmput(finder->conditions, key, inputs ? node : NO_NODE);
    return inputs ? node : NO_NODE;
}

static struct need receive_need(struct need_finder *finder, const struct operation *receive)
{
    static const enum need_state STATES[] = {
        [MATCH_MADE] = NEED_MET, [MATCH_CONTESTED] = NEED_PROBABLE, [MATCH_NONE] = NEED_UNMET};
    struct need need = {.kind = NEED_MESSAGE,
                        .state = STATES[matching_of_receive(finder->matching, receive)],
                        .operation = receive};
    need.node = receive->source == PEER_ANY ? condition_node(finder, receive, ANY_PEER)
                                            : member_node(finder, receive->comm, receive->source);
    if (need.state != NEED_UNMET)
        need.moving_bytes = payload_bytes(receive->received, UNKNOWN_ELEMENT_BYTES);
    need.may_be_met = need.state == NEED_PROBABLE;
    return need;
}

static bool is_held_by_probe(const struct operation *send)
{
    const struct mpi_process *receiver = member_process(send->comm, send->out->envelope.destination);
    FOR_EACH (message, receiver ? receiver->held : NULL) {
        if (message->channel == send->out && message->ordinal == send->ordinal)
            return true;
    }
    return false;
}

static struct need send_need(struct need_finder *finder, const struct operation *send)
{
    enum match match = matching_of_send(finder->matching, send->out, send->ordinal);
    struct need need = need_of(NEED_RECEIVER, NEED_PROBABLE, send,
                               member_node(finder, send->comm, send->out->envelope.destination));
    if (match == MATCH_NONE && operation_is(send, TRAIT_SYNCHRONOUS))
        need.state = NEED_UNMET;
    if (match == MATCH_NONE || is_held_by_probe(send))
        return need;
    need.state = match == MATCH_MADE ? NEED_MET : NEED_PROBABLE;
    need.may_be_met = need.state == NEED_PROBABLE;
    need.moving_bytes = payload_bytes(send->sent, UNKNOWN_ELEMENT_BYTES);
    return need;
}

/* The node that a collective cannot finish without, by its data flow alone; NO_NODE if there is none. */
static int data_flow_node(struct need_finder *finder, const struct operation *call)
{
    const struct communicator *comm = call->comm;
    bool moves_data = !call->has_count || payload_bytes(call->received, 0) > 0;
    if (communicator_is_inter(comm) || !moves_data)
        return NO_NODE;
    if (operation_is(call, TRAIT_ALL_NEED_ALL) ||
        (operation_is(call, TRAIT_ROOT_NEEDS_ALL) && call->root == call->member))
        return condition_node(finder, call, ALL_ABSENT);
    if (operation_is(call, TRAIT_ALL_NEED_ROOT) && call->root >= 0 &&
        comm->members[call->root].collectives <= call->ordinal)
        return member_node(finder, comm, call->root);
    return NO_NODE;
}

static bool leader_has_come(const struct operation *call)
{
    const struct mpi_process *remote = call->comm->job->processes[call->remote_leader];
    FOR_EACH (thread, remote ? remote->threads : NULL) {
        const struct open_call *theirs = mpi_thread_call(*thread);
        if (theirs && theirs->operation.site->kind == KIND_INTERCOMM_CREATE &&
            theirs->operation.tag == call->tag &&
            theirs->operation.remote_leader == call->comm->ranks[call->member])
            return true;
    }
    return false;
}

/* For MPI_Intercomm_create once its own group is complete: the members wait for their leader, and it for the
 * other. */
static struct need leader_need(struct need_finder *finder, const struct operation *call)
{
    struct need need = need_of(NEED_LEADER, NEED_PROBABLE, call, NO_NODE);
    /* A leader that is not in the call may have left it. */
    need.may_be_met = true;
    if (call->root >= 0 && call->root != call->member)
        need.node = member_node(finder, call->comm, call->root);
    else if (call->remote_leader >= 0 && !leader_has_come(call))
        need.node = finder->rank_nodes[call->remote_leader];
    else
        need.state = NEED_UNKNOWN;
    return need;
}

/* Counts by rank are not recorded, and no size bounds a file system's time or that of the program's own
 * reduction. */
static uint64_t collective_bytes(const struct operation *call)
{
    uint64_t bytes = UINT64_MAX;
    if (!operation_is(call, TRAIT_ALL_NEED_ALL) || call->reduction == USER_REDUCTION ||
        __builtin_mul_overflow(payload_bytes(call->received, UNKNOWN_ELEMENT_BYTES),
                               arrlenu(call->comm->ranks), &bytes))
        return UINT64_MAX;
    return bytes;
}

static struct need collective_need(struct need_finder *finder, const struct operation *call)
{
    const struct mismatch *mismatch = call->comm->mismatch;
    struct need need = need_of(NEED_MEMBERS, NEED_PROBABLE, call, condition_node(finder, call, ANY_MEMBER));
    if (mismatch && call->ordinal >= mismatch->ordinal)
        return need;

    int absent = condition_node(finder, call, ANY_ABSENT);
    if (absent == NO_NODE) {
        if (call->site->kind == KIND_INTERCOMM_CREATE)
            return leader_need(finder, call);
        need.state = NEED_MET;
        need.moving_bytes = collective_bytes(call);
        return need;
    }
    int data_flow = data_flow_node(finder, call);
    if (data_flow != NO_NODE)
        return need_of(NEED_MEMBERS, NEED_UNMET, call, data_flow);

    /* It may be waiting for any member, absent or not, that passes data along. */
    int any_member = need.node;
    need.node = wait_graph_add(finder->graph, GATE_ANY, false);
    wait_graph_link(finder->graph, need.node, absent, LINK_BLAMES);
    wait_graph_link(finder->graph, need.node, any_member, LINK_EXCUSES);
    return need;
}

/* Only MPI_Win_wait must block. A library may put off any other wait until the epoch's end, or longer. */
static void add_window_needs(struct need_finder *finder, const struct operation *call, struct need **needs)
{
    static const struct {
        enum need_kind kind;
        enum need_state state;
    } DEBTS[] = {[OWES_POST] = {NEED_POST, NEED_PROBABLE},
                 [OWES_COMPLETE] = {NEED_COMPLETE, NEED_UNMET},
                 [OWES_UNLOCK] = {NEED_UNLOCK, NEED_PROBABLE},
                 [OWES_PROGRESS] = {NEED_POST, NEED_MET}};
    struct window_debtor *debtors = window_debtors_of(call, &finder->lock_surveys);
    if (!debtors)
        arrput(*needs, ((struct need){.state = NEED_UNKNOWN, .operation = call}));
    FOR_EACH (debtor, debtors) {
        struct need need = need_of(DEBTS[debtor->debt].kind, DEBTS[debtor->debt].state, call,
                                   member_node(finder, call->comm, debtor->member));
        need.debtor = call->comm->ranks[debtor->member];
        need.moving_bytes = debtor == debtors ? window_moving_bytes(call) : 0;
        arrput(*needs, need);
    }
    arrfree(debtors);
}

void needs_of_operation(struct need_finder *finder, const struct operation *operation, struct need **needs)
{
    if (!operation->comm || operation->comm->is_uncertain || operation->is_cancelled ||
        operation_is(operation, TRAIT_EXTERNAL)) {
        arrput(*needs, ((struct need){.state = NEED_UNKNOWN, .operation = operation}));
    } else if (operation->site->kind == KIND_WINDOW_SYNC) {
        add_window_needs(finder, operation, needs);
    } else if (operation->site->kind != KIND_TRANSFER && operation->site->kind != KIND_PROBE) {
        arrput(*needs, collective_need(finder, operation));
    } else {
        if (operation_receives(operation))
            arrput(*needs, receive_need(finder, operation));
        if (operation->out && !operation_is(operation, TRAIT_BUFFERED))
            arrput(*needs, send_need(finder, operation));
    }
}

void needs_of_attached_buffer(struct need_finder *finder, const struct mpi_process *process,
                              struct need **needs)
{
    for (ptrdiff_t i = 0; i < hmlen(process->buffered); i++) {
        const struct operation *send = &process->buffered[i].value;
        if (send->comm->is_uncertain)
            arrput(*needs, ((struct need){.state = NEED_UNKNOWN, .operation = send}));
        else if (send->ordinal >= send->out->received && send->ordinal < send->out->sent)
            arrput(*needs, send_need(finder, send));
    }
}
