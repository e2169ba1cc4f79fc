#include "mock_rank.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "../support/testing.h"
#include "base/text.h"
#include "gate/summons.h"

guest_entry parlens_guest_enter;

enum {
    READ_BYTES = 65536,
    VARIABLE_FACTOR = 10,
    PROCESS_NUMBER = 7
};

static const struct gate_kind KINDS[] = {
    [SOLVE] = {"solve", NULL, GATE_ROLE_CALL, {"main", "/a b/caf\xE9.fa", 10}},
    [LEAF] = {"leaf", "first", GATE_ROLE_COMPUTE, {"solve", "/a b/caf\xE9.fa", 20}},
};
static const struct gate_kind DATA_KINDS[] = {{"x", NULL, GATE_ROLE_COMPUTE, {"main", "x.fa", 2}}};

static struct gate_computation computation_of(struct mock_fragment *fragment)
{
    return (struct gate_computation){
        .handle = fragment,
        .kind = fragment->kind,
        .progress = fragment->progress,
        .name = {KINDS[fragment->kind].name, 1, &fragment->index},
        .label = {KINDS[fragment->kind].label, 1, &fragment->index},
        .marks = &fragment->marks,
    };
}

static void visit_parts(struct gate *gate, const struct gate_computation *computation, unsigned parts,
                        gate_part_visitor *visit, void *context)
{
    const struct mock_rank *rank = (struct mock_rank *)gate;
    const struct mock_fragment *fragment = computation->handle;
    /* A parent comes before its children, so this is outermost first. */
    for (size_t i = 0; parts & 1U << PART_ANCESTOR && i < rank->count; i++) {
        for (const struct mock_fragment *above = fragment->parent; above; above = above->parent) {
            struct gate_computation ancestor = {.kind = above->kind,
                                                .name = {KINDS[above->kind].name, 1, &above->index}};
            if (above == &rank->fragments[i])
                visit(context, &(struct gate_part){.kind = PART_ANCESTOR, .computation = &ancestor});
        }
    }
    struct gate_value value = {.type = GATE_INT, .integer = (int64_t)fragment->index * VARIABLE_FACTOR};
    if (parts & 1U << PART_VARIABLE)
        visit(context, &(struct gate_part){.kind = PART_VARIABLE, .word = "n", .value = value});
}

static void visit_computations(struct gate *gate, const bool *kinds, bool wants_done,
                               gate_computation_visitor *visit, void *context)
{
    struct mock_rank *rank = (struct mock_rank *)gate;
    for (size_t i = 0; i < rank->count; i++) {
        struct gate_computation computation = computation_of(&rank->fragments[i]);
        if (kinds[computation.kind] && (wants_done || computation.progress != GATE_DONE) &&
            visit(context, &computation) == GATE_DROP)
            rank->fragments[i].progress = GATE_DONE;
    }
}

static struct gate_activity activity(struct gate *gate)
{
    (void)gate;
    return (struct gate_activity){0};
}

static bool step(struct gate *gate)
{
    struct mock_rank *rank = (struct mock_rank *)gate;
    for (size_t i = 0; i < rank->count; i++) {
        if (rank->fragments[i].progress == GATE_READY) {
            mock_run(rank, &rank->fragments[i]);
            return true;
        }
    }
    return false;
}

static void settle(struct gate *gate, void *handle, enum gate_settlement settlement)
{
    struct mock_fragment *fragment = handle;
    fragment->has_failed_for_good =
        fragment->progress == GATE_BROKEN && settlement == SETTLE_RELEASE && !fragment->is_substituted;
    fragment->progress = settlement == SETTLE_DROP || fragment->has_failed_for_good ? GATE_DONE : GATE_READY;
    if (settlement == SETTLE_STEP)
        mock_run((struct mock_rank *)gate, fragment);
}

static const char *substitute(struct gate *gate, void *handle, const char *function)
{
    (void)gate;
    if (!text_equal(function, "spare"))
        return "no such function";
    ((struct mock_fragment *)handle)->is_substituted = true;
    return NULL;
}

static const struct gate_services SERVICES = {
    .visit_parts = visit_parts,
    .visit_computations = visit_computations,
    .activity = activity,
    .step = step,
    .settle = settle,
    .substitute = substitute,
};

enum gate_verdict mock_tell(struct mock_rank *rank, enum gate_event_code code, struct mock_fragment *fragment)
{
    struct gate *gate = &rank->gate;
    bool is_wanted = code == GATE_FAILED
                         ? gate->catches_failures
                         : gate_is_armed(gate) &&
                               (code == GATE_STUCK || gate_wants(gate->interests, fragment->kind, code));
    if (!is_wanted)
        return GATE_GO_ON;
    struct gate_computation computation = fragment ? computation_of(fragment) : (struct gate_computation){0};
    struct gate_event event = {code, fragment ? &computation : NULL, NULL, -1,
                               code == GATE_FAILED ? "it threw" : NULL};
    enum gate_verdict verdict = gate->observe(gate, &event);
    if (gate->waits_in_observer)
        return GATE_GO_ON;
    if (fragment && verdict == GATE_HOLD)
        fragment->progress = code == GATE_FAILED ? GATE_BROKEN : GATE_HELD;
    if (fragment && verdict == GATE_DROP)
        fragment->progress = GATE_DONE;
    return verdict;
}

struct mock_fragment *mock_create(struct mock_rank *rank, enum mock_kind kind, int32_t index,
                                  const struct mock_fragment *parent)
{
    assert_true(rank->count < MOST_MOCK_FRAGMENTS);
    struct mock_fragment *fragment = &rank->fragments[rank->count];
    *fragment = (struct mock_fragment){.kind = kind,
                                       .index = index,
                                       .parent = parent,
                                       .progress = GATE_READY,
                                       .marks = parent ? parent->marks : 0};
    rank->count++;
    mock_tell(rank, GATE_CREATED, fragment);
    return fragment;
}

bool mock_run(struct mock_rank *rank, struct mock_fragment *fragment)
{
    if (fragment->progress != GATE_READY || mock_tell(rank, GATE_ABOUT_TO_RUN, fragment) != GATE_GO_ON)
        return false;
    fragment->runs++;
    fragment->progress = GATE_DONE;
    mock_tell(rank, GATE_FINISHED, fragment);
    return true;
}

void mock_compute(struct mock_rank *rank, int32_t index, struct gate_value value)
{
    struct gate_datum datum = {
        .presence = GATE_STORED, .name = {"x", 1, &index}, .value = value, .reads_left = -1};
    if (gate_is_armed(&rank->gate) && gate_wants(rank->data_interests, 0, GATE_COMPUTED))
        rank->gate.observe(&rank->gate,
                           &(struct gate_event){.code = GATE_COMPUTED, .datum = &datum, .peer = -1});
}

/* The agent's end */

static json_t *parse(const char *text)
{
    char *quoted = text_copy(text);
    for (char *quote = strchr(quoted, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    json_t *value = json_loads(quoted, JSON_DECODE_ANY, NULL);
    free(quoted);
    assert_non_null(value);
    return value;
}

// NOLINTNEXTLINE(misc-no-recursion): only as deep as a test's text
static bool has_all_of(const json_t *value, json_t *expected)
{
    if (!json_is_object(expected) && !json_is_array(expected))
        return json_is_null(expected) ? !value : json_equal(value, expected);
    bool has_all = value && json_typeof(value) == json_typeof(expected) &&
                   json_array_size(value) == json_array_size(expected);
    for (size_t i = 0; has_all && i < json_array_size(expected); i++)
        has_all = has_all_of(json_array_get(value, i), json_array_get(expected, i));
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (expected, key, member)
        has_all = has_all && has_all_of(json_object_get(value, key), member);
    return has_all;
}

void expect_json(json_t *value, const char *expected)
{
    json_t *parsed = parse(expected);
    if (!has_all_of(value, parsed))
        fail_msg("expected %s, not %s", expected, json_dumps(value, JSON_ENCODE_ANY));
    json_decref(parsed);
    json_decref(value);
}

void mock_send(const struct mock_rank *rank, const char *bytes, size_t size)
{
    assert_int_equal(send(rank->socket, bytes, size, MSG_NOSIGNAL), size);
}

static json_t *receive_packet(struct mock_rank *rank)
{
    char *end = rank->received ? memchr(rank->received, '\n', arrlenu(rank->received)) : NULL;
    while (!end) {
        char bytes[READ_BYTES];
        ssize_t size = read(rank->socket, bytes, sizeof bytes);
        assert_true(size > 0);
        end = memchr(memcpy(arraddnptr(rank->received, size), bytes, (size_t)size), '\n', (size_t)size);
    }
    size_t length = (size_t)(end - rank->received);
    json_t *packet = json_loadb(rank->received, length, 0, NULL);
    assert_non_null(packet);
    arrdeln(rank->received, 0, length + 1);
    return packet;
}

json_t *mock_receive(struct mock_rank *rank)
{
    json_t *packet = receive_packet(rank);
    for (; json_object_get(packet, "event"); packet = receive_packet(rank))
        json_array_append_new(rank->events, packet);
    return packet;
}

json_t *mock_ask(struct mock_rank *rank, const char *request)
{
    json_t *packet = parse(request);
    json_object_set_new(packet, "id", json_integer(++rank->last_id));
    char *line = json_dumps(packet, 0);
    json_decref(packet);
    text_append(&line, "\n");
    mock_send(rank, line, strlen(line));
    free(line);
    json_t *answer = mock_receive(rank);
    assert_int_equal(json_integer_value(json_object_get(answer, "id")), rank->last_id);
    return answer;
}

json_t *mock_take_events(struct mock_rank *rank)
{
    json_decref(mock_ask(rank, "{'op': 'flush'}"));
    json_t *events = rank->events;
    rank->events = json_array();
    return events;
}

void mock_order(struct mock_rank *rank, int round, bool pauses, const char *rules)
{
    char *orders = text_format("{'op': 'orders', 'round': %d, 'attended': true, 'paused': %s, 'rules': [%s]}",
                               round, pauses ? "[[1, 1]]" : "[[0, 0]]", rules);
    expect_json(mock_ask(rank, orders), "{'items': []}");
    free(orders);
}

static void *enter(void *context)
{
    struct mock_rank *rank = context;
    rank->has_entered = parlens_guest_enter(&rank->gate, rank->folder, PROCESS_NUMBER);
    return NULL;
}

struct mock_rank *mock_start(enum gate_model model, const char *first_request)
{
    struct mock_rank *rank = NEW(struct mock_rank);
    rank->gate = (struct gate){model,
                               MOCK_RANK,
                               2,
                               KINDS,
                               MOCK_KINDS,
                               DATA_KINDS,
                               1,
                               &SERVICES,
                               .waits_in_observer = model == GATE_MODEL_MPI,
                               .interests = rank->interests,
                               .data_interests = rank->data_interests};
    rank->folder = make_folder();
    rank->events = json_array();
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/" GUEST_SOCKET_NAME, rank->folder);
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(listener, 1), 0);
    pthread_t thread;
    pthread_create(&thread, NULL, enter, rank);
    rank->socket = accept(listener, NULL, NULL);
    close(listener);
    expect_json(mock_receive(rank), "{'hello': {'rank': 1, 'ranks': 2, 'process': 7}}");
    expect_json(mock_ask(rank, first_request), "{'items': []}");
    pthread_join(thread, NULL);
    return rank;
}

void mock_hang_up(struct mock_rank *rank)
{
    shutdown(rank->socket, SHUT_WR);
    char bytes[READ_BYTES];
    while (read(rank->socket, bytes, sizeof bytes) > 0)
        continue;
}

void mock_destroy(struct mock_rank *rank)
{
    mock_hang_up(rank);
    if (rank->has_entered)
        rank->gate.leave(&rank->gate);
    close(rank->socket);
    remove_folder(rank->folder);
    arrfree(rank->received);
    json_decref(rank->events);
    free(rank);
}
