#include "debug/link/link.h"

#include <poll.h>

#include "base/containers.h"
#include "base/text.h"
#include "debug/link/packet.h"
#include "debug/link/route.h"

struct link {
    struct route *route;
    json_t *packets; /* an array */
    size_t taken;
    json_int_t *unanswered; /* a vector of ids */
    json_int_t last_request;
    json_int_t last_event;
    bool is_closed; /* the route has said so */
};

json_t *route_exited_event(int status)
{
    return packet_event("exited", "", json_pack("{s:i}", "status", status));
}

struct link *link_open(const struct link_plan *plan, struct error *err)
{
    struct route *route = plan->ssh_host ? ssh_route_open(plan, err) : direct_route_open(plan, err);
    if (!route)
        return NULL;
    struct link *link = NEW(struct link);
    link->route = route;
    link->packets = json_array();
    return link;
}

void link_close(struct link *link)
{
    if (!link)
        return;
    link->route->methods->destroy(link->route);
    json_decref(link->packets);
    arrfree(link->unanswered);
    free(link);
}

static json_t *answer_of_gone_job(json_int_t id)
{
    return packet_answer(id, "wrong-state", "the debugger is no longer connected to the job");
}

void link_forward(struct link *link, const json_t *request)
{
    json_int_t id = packet_id(request);
    if (json_dumpb(request, NULL, 0, JSON_COMPACT) > MOST_REQUEST_BYTES)
        json_array_append_new(
            link->packets,
            packet_answer(id, "bad-packet", "a request may have at most %d bytes", MOST_REQUEST_BYTES));
    else if (link->is_closed || !link->route->methods->send(link->route, request))
        json_array_append_new(link->packets, answer_of_gone_job(id));
    else
        arrput(link->unanswered, id);
}

json_int_t link_request(struct link *link, const char *code, const char *text)
{
    json_t *request = packet_request(++link->last_request, code, text);
    link_forward(link, request);
    json_decref(request);
    return link->last_request;
}

static void note_answer(struct link *link, json_int_t id)
{
    for (ptrdiff_t i = 0; i < arrlen(link->unanswered); i++) {
        if (link->unanswered[i] == id) {
            arrdel(link->unanswered, i);
            return;
        }
    }
}

/* Every request gets a response before "closed". */
static void gather(struct link *link)
{
    json_t *news = json_array();
    link->route->methods->gather(link->route, news);
    for (size_t i = 0; i < json_array_size(news); i++) {
        json_t *packet = json_array_get(news, i);
        if (packet_is(packet, "response", NULL))
            note_answer(link, packet_id(packet));
        if (packet_is(packet, "event", "closed")) {
            link->is_closed = true;
            FOR_EACH (id, link->unanswered)
                json_array_append_new(link->packets, answer_of_gone_job(*id));
        }
        json_array_append(link->packets, packet);
    }
    json_decref(news);
}

json_t *link_take(struct link *link)
{
    if (link->taken == json_array_size(link->packets)) {
        json_array_clear(link->packets);
        link->taken = 0;
        if (!link->is_closed)
            gather(link);
    }
    json_t *packet = json_incref(json_array_get(link->packets, link->taken));
    if (packet)
        link->taken++;
    if (packet_is(packet, "event", NULL))
        json_object_set_new(packet, "id", json_integer(++link->last_event));
    return packet;
}

bool link_wait(struct link *link, int other, int milliseconds)
{
    int *descriptors = NULL;
    arrput(descriptors, other);
    int patience_ms =
        link->is_closed ? -1 : link->route->methods->list_descriptors(link->route, &descriptors);
    if (link->taken < json_array_size(link->packets))
        patience_ms = 0;
    if (milliseconds < 0 || (patience_ms >= 0 && patience_ms < milliseconds))
        milliseconds = patience_ms;
    struct pollfd *sources = allocate(arrlenu(descriptors), sizeof *sources);
    for (size_t i = 0; i < arrlenu(descriptors); i++)
        sources[i] = (struct pollfd){descriptors[i], POLLIN, 0};
    bool is_readable = poll(sources, arrlenu(descriptors), milliseconds) > 0 && sources[0].revents;
    free(sources);
    arrfree(descriptors);
    return is_readable;
}

void link_tell(struct link *link, json_t *packet)
{
    json_array_append_new(link->packets, packet);
}
