/* The client listens, and the root dials it. */
#include <signal.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "base/exit_status.h"
#include "base/path.h"
#include "base/shell_word.h"
#include "base/text.h"
#include "debug/link/calling_card.h"
#include "debug/link/invitation.h"
#include "debug/link/keeper.h"
#include "debug/link/launched_job.h"
#include "debug/link/packet.h"
#include "debug/link/route.h"

enum {
    /* A root whose job has ended goes when its last client does. */
    ROOT_END_MS = 2000
};

struct direct_route {
    struct route route;
    struct listener *listener; /* NULL once the root has gone */
    struct launched_job job;
    struct invitation invitation;
    json_t *early_requests; /* an array, until "hello" */
    json_t *own_packets;    /* an array of what the route itself has to say */
    bool has_seen_exit;
};

static void hang_up(struct direct_route *route)
{
    listener_destroy(route->listener);
    route->listener = NULL;
}

static void take_hello(struct direct_route *route, json_t *hello)
{
    json_t *data = json_object_get(hello, "data");
    json_object_update_missing(data, listener_knock(route->listener));
    for (size_t i = 0; i < json_array_size(route->early_requests); i++)
        listener_send(route->listener, json_array_get(route->early_requests, i));
    json_decref(route->early_requests);
    route->early_requests = NULL;
}

static void notice_absence(struct direct_route *route, bool has_job_ended)
{
    struct error err;
    enum listener_state state = listener_state(route->listener);
    if (invitation_check(&route->invitation, route->listener, &err) < 0) {
        char *line = text_format("parlens: %s\n", err.text);
        json_array_append_new(route->own_packets, output_event("stderr", line, strlen(line)));
        free(line);
        hang_up(route);
    } else if (state == LISTENER_DESERTED || (state == LISTENER_WAITING && has_job_ended)) {
        if (!route->has_seen_exit && !route->early_requests)
            json_array_append_new(route->own_packets, packet_notice("The connection to the job is lost."));
        hang_up(route);
    }
}

static json_t *take_from_root(struct direct_route *route, bool has_job_ended)
{
    bool had_knocked = listener_state(route->listener) != LISTENER_WAITING;
    json_t *packet = listener_take(route->listener);
    /* A program may print for long before it comes to MPI_Init and "hello". */
    if (!had_knocked && route->job.process.pid)
        keeper_tell_run_folder(route->job.lifeline, member_text(listener_knock(route->listener), "run"));
    route->has_seen_exit |= packet_is(packet, "event", "exited");
    if (!packet) {
        notice_absence(route, has_job_ended);
    } else if (packet_is(packet, "event", "hello")) {
        take_hello(route, packet);
    } else if (packet_is(packet, "event", "closed")) {
        hang_up(route);
        json_decref(packet);
        return NULL;
    }
    return packet;
}

/* What the job printed before the root sent a packet is told before that packet. */
static void gather(struct route *base, json_t *packets)
{
    struct direct_route *route = (struct direct_route *)base;
    struct launched_job *job = &route->job;
    bool has_job_ended = job->process.pid && child_has_ended(&job->process);
    json_t *packet = route->listener ? take_from_root(route, has_job_ended) : NULL;
    for (size_t i = 0; i < COUNT_OF(job->outputs); i++)
        json_array_append_new(packets, output_pipe_take(&job->outputs[i]));
    json_array_extend(packets, route->own_packets);
    json_array_clear(route->own_packets);
    json_array_append_new(packets, packet);
    if (route->listener || (job->process.pid && !has_job_ended))
        return;
    if (has_job_ended && !route->has_seen_exit)
        json_array_append_new(packets, route_exited_event(job->process.status));
    json_array_append_new(packets, packet_event("closed", "", NULL));
}

static bool send_request(struct route *base, const json_t *request)
{
    struct direct_route *route = (struct direct_route *)base;
    struct child *process = &route->job.process;
    bool is_quit =
        packet_is(request, "request", "command") && text_equal(member_text(request, "text"), "quit");
    /* The root cannot hear it yet, or no longer. */
    if (is_quit && (route->early_requests || !route->listener) && !child_has_ended(process)) {
        kill(process->pid, SIGINT);
        json_array_append_new(route->own_packets, packet_response(packet_id(request), "ok", ""));
        return true;
    }
    if (route->listener && route->early_requests)
        json_array_append_new(route->early_requests, json_deep_copy(request));
    else if (route->listener)
        listener_send(route->listener, request);
    return route->listener != NULL;
}

static int list_descriptors(struct route *base, int **descriptors)
{
    struct direct_route *route = (struct direct_route *)base;
    for (size_t i = 0; i < COUNT_OF(route->job.outputs); i++) {
        if (route->job.outputs[i].stream)
            arrput(*descriptors, route->job.outputs[i].descriptor);
    }
    bool is_job_ending = route->job.process.pid && !route->job.outputs[1].stream;
    if (!route->listener)
        return ROUTE_HASTE_MS;
    listener_list_descriptors(route->listener, descriptors);
    if (json_array_size(route->own_packets) > 0 || listener_has_news(route->listener))
        return 0;
    return is_job_ending ? ROUTE_HASTE_MS : ROUTE_PATIENCE_MS;
}

static void destroy(struct route *base)
{
    struct direct_route *route = (struct direct_route *)base;
    hang_up(route);
    launched_job_leave(&route->job);
    if (route->has_seen_exit)
        child_await(&route->job.process, ROOT_END_MS);
    invitation_free(&route->invitation);
    json_decref(route->early_requests);
    json_decref(route->own_packets);
    free(route);
}

static int launch(struct direct_route *route, const struct link_plan *plan, struct error *err)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = path_absolute(temporary && temporary[0] ? temporary : "/tmp");
    text_append(&folder, "/contact.");
    route->listener = listener_create(folder, true, false, err);
    free(folder);
    return route->listener ? launched_job_start(&route->job, plan, listener_path(route->listener), err) : -1;
}

/* What an earlier client has left there may go, but no other file of the user's. */
static bool is_free_for_contact(const char *path)
{
    struct stat status;
    struct calling_card card;
    struct error ignored;
    if (lstat(path, &status) < 0 || (S_ISREG(status.st_mode) && status.st_size == 0))
        return true;
    bool is_card = calling_card_load(&card, path, &ignored) == 0;
    calling_card_free(&card);
    return is_card;
}

static int await_dialling(struct direct_route *route, const char *contact_path, struct error *err)
{
    if (!is_free_for_contact(contact_path))
        return fail(err, "%s exists and is not a contact file; name a new file", contact_path);
    route->listener = listener_create(contact_path, false, true, err);
    if (!route->listener)
        return -1;
    char *path = path_absolute(contact_path);
    char *word = allocate(SHELL_WORD_SIZE(strlen(path)), 1);
    shell_word_write(word, path);
    json_array_append_new(route->own_packets,
                          packet_notice("Waiting for a job: parlens run --dial %s PROGRAM", word));
    free(word);
    free(path);
    return 0;
}

static int meet(struct direct_route *route, const struct link_plan *plan, struct error *err)
{
    if (plan->way == LINK_LAUNCH)
        return launch(route, plan, err);
    const char *named = plan->way == LINK_LISTEN ? plan->contact_path : plan->run_folder;
    char *path =
        plan->folder && named[0] != '/' ? text_format("%s/%s", plan->folder, named) : text_copy(named);
    if (plan->way == LINK_LISTEN)
        await_dialling(route, path, err);
    else
        route->listener = invitation_leave(&route->invitation, path, err);
    free(path);
    return route->listener ? 0 : -1;
}

struct route *direct_route_open(const struct link_plan *plan, struct error *err)
{
    static const struct route_methods METHODS = {gather, send_request, list_descriptors, destroy};
    struct direct_route *route = NEW(struct direct_route);
    route->route.methods = &METHODS;
    route->early_requests = json_array();
    route->own_packets = json_array();
    if (meet(route, plan, err) == 0)
        return &route->route;
    destroy(&route->route);
    return NULL;
}
