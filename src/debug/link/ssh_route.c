/* A relay on another host has the link, and passes its packets on as lines. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "debug/link/child.h"
#include "debug/link/line_reader.h"
#include "debug/link/output_pipe.h"
#include "debug/link/packet.h"
#include "debug/link/route.h"
#include "debug/link/ssh_command.h"

enum {
    SSH_FAILED = 255,
    SSH_END_MS = 3000
};

struct ssh_route {
    struct route route;
    char *host;
    struct child ssh;
    struct line_reader lines; /* its descriptor is a socket, which also takes the requests */
    struct output_pipe complaints;
    bool has_seen_hello;
};

static bool is_readable(int descriptor)
{
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) > 0;
}

/* A login script may print too, and need not end its line. */
static json_t *take_line(const struct text_line *line, json_t *packets)
{
    const char *start = strstr(line->text, "{\"");
    json_t *packet = start ? packet_read_reply(start, strlen(start)) : NULL;
    if (!packet || start != line->text) {
        char *noise =
            text_format("%.*s\n", (int)(packet ? (size_t)(start - line->text) : line->size), line->text);
        json_array_append_new(packets, output_event("stderr", noise, strlen(noise)));
        free(noise);
    }
    json_array_append_new(packets, packet);
    return packet;
}

static void tell_of_end(const struct ssh_route *route, json_t *packets)
{
    int status = route->ssh.status;
    char *line = NULL;
    if (route->has_seen_hello)
        json_array_append_new(
            packets,
            packet_notice("The connection to %s is lost. The job goes on; `parlens attach` joins it.",
                          route->host));
    else if (status == EXIT_NOT_FOUND)
        line = text_format(
            "parlens: ssh or the parlens on %s was not found; --remote-parlens names the latter\n",
            route->host);
    else if (status != EXIT_PARLENS_FAILED)
        line = text_format("parlens: cannot %s %s: ssh ended with status %d\n",
                           status == SSH_FAILED ? "reach" : "start the debugger on", route->host, status);
    if (line)
        json_array_append_new(packets, output_event("stderr", line, strlen(line)));
    free(line);
    if (!route->has_seen_hello)
        json_array_append_new(packets, route_exited_event(EXIT_PARLENS_FAILED));
    json_array_append_new(packets, packet_event("closed", "", NULL));
}

static void gather(struct route *base, json_t *packets)
{
    struct ssh_route *route = (struct ssh_route *)base;
    bool has_ended = child_has_ended(&route->ssh);
    bool has_bytes = !route->lines.is_at_end && is_readable(route->lines.descriptor);
    json_array_append_new(packets, output_pipe_take(&route->complaints));
    if (has_bytes)
        line_reader_fill(&route->lines);
    for (struct text_line line; line_reader_take(&route->lines, &line);) {
        const json_t *packet = take_line(&line, packets);
        route->has_seen_hello |= packet_is(packet, "event", "hello");
        if (packet_is(packet, "event", "closed"))
            return;
    }
    if (has_ended && !has_bytes)
        tell_of_end(route, packets);
}

static bool send_request(struct route *base, const json_t *request)
{
    struct ssh_route *route = (struct ssh_route *)base;
    char *line = packet_to_text(request);
    text_append(&line, "\n");
    const char *rest = line;
    while (*rest) {
        ssize_t sent = send(route->lines.descriptor, rest, strlen(rest), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            break;
        rest += sent > 0 ? sent : 0;
    }
    bool is_sent = !*rest;
    free(line);
    return is_sent;
}

static int list_descriptors(struct route *base, int **descriptors)
{
    struct ssh_route *route = (struct ssh_route *)base;
    if (route->complaints.stream)
        arrput(*descriptors, route->complaints.descriptor);
    if (route->lines.is_at_end)
        return ROUTE_HASTE_MS;
    arrput(*descriptors, route->lines.descriptor);
    return ROUTE_PATIENCE_MS;
}

/* The relay detaches at the end of its input. */
static void destroy(struct route *base)
{
    struct ssh_route *route = (struct ssh_route *)base;
    if (route->lines.descriptor >= 0)
        close(route->lines.descriptor);
    if (!child_await(&route->ssh, SSH_END_MS)) {
        kill(route->ssh.pid, SIGKILL);
        child_await(&route->ssh, -1);
    }
    output_pipe_close(&route->complaints);
    line_reader_free(&route->lines);
    free(route->host);
    free(route);
}

static char **words_of_plan(const struct link_plan *plan)
{
    const char *const options[][2] = {{"chdir", plan->folder},
                                      {"input", plan->input_path},
                                      {"attach", plan->way == LINK_ATTACH ? plan->run_folder : NULL},
                                      {"listen", plan->way == LINK_LISTEN ? plan->contact_path : NULL}};
    char **words = relay_words(plan);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i][1])
            arrput(words, text_format("--%s=%s", options[i][0], options[i][1]));
    }
    arrput(words, text_copy("--"));
    for (char *const *word = plan->run_words; plan->way == LINK_LAUNCH && *word; word++)
        arrput(words, text_copy(*word));
    return words;
}

static int start_ssh(struct ssh_route *route, char *const *command, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail(err, "cannot make a socket: %s", strerror(errno));
    route->lines.descriptor = ends[0];
    int complaints = output_pipe_open(&route->complaints, "stderr", err);
    struct child_plan ssh = {.words = command, .streams = {ends[1], ends[1], complaints}};
    int result = complaints < 0 ? -1 : child_start(&route->ssh, &ssh, err);
    close(ends[1]);
    if (complaints >= 0)
        close(complaints);
    return result;
}

struct route *ssh_route_open(const struct link_plan *plan, struct error *err)
{
    static const struct route_methods METHODS = {gather, send_request, list_descriptors, destroy};
    struct ssh_route *route = NEW(struct ssh_route);
    route->route.methods = &METHODS;
    route->host = text_copy(plan->ssh_host);
    route->lines = (struct line_reader){.descriptor = -1, .most_bytes = MOST_PACKET_BYTES};
    char **words = words_of_plan(plan);
    char **command = ssh_command(&(struct ssh_hop){plan->ssh_command, plan->ssh_host, false}, words, err);
    int result = command ? start_ssh(route, command, err) : -1;
    texts_free(command);
    texts_free(words);
    if (result == 0)
        return &route->route;
    destroy(&route->route);
    return NULL;
}
