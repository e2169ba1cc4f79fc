#include "debug/link/call.h"

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "debug/link/channel.h"
#include "debug/link/packet.h"

enum {
    RINGING_MS = 15000,
    /* A client that is further behind has stopped reading, and is cut off. */
    MOST_BACKLOG_BYTES = MOST_PACKET_BYTES,
    /* So that a flood of bad packets cannot keep the root from its job. */
    MOST_FRAMES_AT_ONCE = 64
};

struct line {
    void *socket;
    void *watch;
};

struct call {
    struct wire wire;
    struct line *lines; /* a vector; one is left once the client has answered */
    enum call_state state;
    uint64_t give_up_ms;
    char **backlog; /* a vector of what ZeroMQ had no room for */
    size_t backlog_bytes;
};

/* What a client needs to keep the job's output, and to reach its other hosts. */
static char *knock_text(const char *run_folder)
{
    static const char *const SOURCES[][2] = {{"slurm_job", "SLURM_JOB_ID"},
                                             {"remote_shell", "HYDRA_LAUNCHER_EXEC"},
                                             {"remote_shell", "PRTE_MCA_plm_ssh_agent"},
                                             {"remote_shell", "OMPI_MCA_plm_rsh_agent"}};
    json_t *facts = json_pack("{s:o}", "run", json_from_bytes(run_folder, strlen(run_folder)));
    for (size_t i = 0; i < COUNT_OF(SOURCES); i++) {
        const char *value = getenv(SOURCES[i][1]);
        /* Open MPI takes a list of alternatives, as in "ssh : rsh". */
        if (value && value[0])
            json_object_set_new(facts, SOURCES[i][0], json_from_bytes(value, strcspn(value, ":")));
    }
    char *text = packet_to_text(facts);
    json_decref(facts);
    return text;
}

static void hang_up(struct line line, uint64_t linger_ms)
{
    wire_unwatch(line.socket, line.watch);
    zmq_setsockopt(line.socket, ZMQ_LINGER, &(int){(int)linger_ms}, sizeof(int));
    zmq_close(line.socket);
}

/* Frees `endpoint`. */
static void dial(struct call *call, char *endpoint, const char *run_folder)
{
    struct line line = {.socket = channel_caller(&call->wire)};
    line.watch = line.socket ? wire_watch(&call->wire, line.socket) : NULL;
    char *knock = knock_text(run_folder);
    if (line.watch && zmq_connect(line.socket, endpoint) == 0 &&
        zmq_send(line.socket, knock, strlen(knock), ZMQ_DONTWAIT) >= 0)
        arrput(call->lines, line);
    else if (line.socket)
        hang_up(line, 0);
    free(knock);
    free(endpoint);
}

struct call *call_create(const struct calling_card *card, const char *run_folder)
{
    struct call *call = NEW(struct call);
    call->give_up_ms = clock_milliseconds() + RINGING_MS;
    wire_open(&call->wire, card->contact.secret_key);
    if (calling_card_is_local(card)) {
        dial(call, channel_local_endpoint(card->socket_name), run_folder);
        return call;
    }
    FOR_EACH (address, card->contact.addresses)
        dial(call, text_format("tcp://%s:%u", *address, card->contact.port), run_folder);
    return call;
}

static bool send_now(struct call *call, const char *text)
{
    return zmq_send(call->lines[0].socket, text, strlen(text), ZMQ_DONTWAIT) >= 0;
}

static void send_backlog(struct call *call)
{
    size_t sent = 0;
    for (; sent < arrlenu(call->backlog) && send_now(call, call->backlog[sent]); sent++) {
        call->backlog_bytes -= strlen(call->backlog[sent]);
        free(call->backlog[sent]);
    }
    if (sent > 0)
        arrdeln(call->backlog, 0, sent);
}

static void listen_for_answer(struct call *call)
{
    struct line *kept = NULL;
    FOR_EACH (line, call->lines) {
        if (call->state == CALL_RINGING && zmq_recv(line->socket, NULL, 0, ZMQ_DONTWAIT) >= 0) {
            call->state = CALL_ANSWERED;
            arrins(kept, 0, *line);
        } else if (wire_is_broken(line->watch)) {
            hang_up(*line, 0);
        } else {
            arrput(kept, *line);
        }
    }
    arrfree(call->lines);
    call->lines = kept;
    while (call->state == CALL_ANSWERED && arrlen(call->lines) > 1)
        hang_up(arrpop(call->lines), 0);
    if (call->state == CALL_RINGING && (!call->lines || clock_milliseconds() > call->give_up_ms))
        call->state = CALL_OVER;
}

static bool has_unread_frame(void *socket)
{
    return zmq_poll(&(zmq_pollitem_t){.socket = socket, .events = ZMQ_POLLIN}, 1, 0) > 0;
}

enum call_state call_advance(struct call *call)
{
    if (call->state == CALL_RINGING)
        listen_for_answer(call);
    else if (call->state == CALL_ANSWERED && wire_is_broken(call->lines[0].watch) &&
             !has_unread_frame(call->lines[0].socket))
        call->state = CALL_OVER;
    else if (call->state == CALL_ANSWERED)
        send_backlog(call);
    return call->state;
}

void call_destroy(struct call *call, uint64_t deadline_ms)
{
    while (call->backlog_bytes && clock_milliseconds() < deadline_ms && call_advance(call) == CALL_ANSWERED)
        sleep_milliseconds(1);
    uint64_t now_ms = clock_milliseconds();
    FOR_EACH (line, call->lines) {
        bool lingers = call->state == CALL_ANSWERED && now_ms < deadline_ms && !wire_is_broken(line->watch);
        hang_up(*line, lingers ? deadline_ms - now_ms : 0);
    }
    arrfree(call->lines);
    wire_close(&call->wire);
    texts_free(call->backlog);
    free(call);
}

void call_list_descriptors(const struct call *call, int **descriptors)
{
    FOR_EACH (line, call->lines) {
        arrput(*descriptors, channel_descriptor(line->socket));
        arrput(*descriptors, channel_descriptor(line->watch));
    }
}

static void refuse(struct call *call, json_t *response)
{
    char *text = packet_to_text(response);
    call_send(call, text, true);
    free(text);
    json_decref(response);
}

json_t *call_take_request(struct call *call)
{
    for (int count = 0; count < MOST_FRAMES_AT_ONCE && call->state == CALL_ANSWERED; count++) {
        zmq_msg_t frame;
        zmq_msg_init(&frame);
        int size = zmq_msg_recv(&frame, call->lines[0].socket, ZMQ_DONTWAIT);
        json_t *packet = size > 0 ? packet_read_request(zmq_msg_data(&frame), (size_t)size) : NULL;
        zmq_msg_close(&frame);
        if (size < 0 || packet_is(packet, "request", NULL))
            return packet;
        if (packet)
            refuse(call, packet);
    }
    return NULL;
}

bool call_send(struct call *call, const char *text, bool may_be_dropped)
{
    if (call->state != CALL_ANSWERED)
        return true;
    send_backlog(call);
    if (!call->backlog_bytes && send_now(call, text))
        return true;
    if (may_be_dropped)
        return false;
    arrput(call->backlog, text_copy(text));
    call->backlog_bytes += strlen(text);
    if (call->backlog_bytes > MOST_BACKLOG_BYTES)
        call->state = CALL_OVER;
    return true;
}
