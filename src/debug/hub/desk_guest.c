#include "debug/hub/desk_guest.h"

#include <limits.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

struct desk_guest *desk_guest_create(int socket, const struct desk_owner *owner)
{
    struct desk_guest *guest = NEW(struct desk_guest);
    *guest = (struct desk_guest){.line.socket = socket, .owner = owner, .heard_ms = clock_milliseconds()};
    return guest;
}

static void tell_of(const struct desk_guest *guest, const char *code)
{
    json_t *event = json_copy(guest->hello);
    json_object_set_new(event, "event", json_string(code));
    json_object_set_new(event, "time", json_integer((json_int_t)clock_nanoseconds()));
    guest->owner->take_event(guest->owner->context, event);
}

void desk_guest_destroy(struct desk_guest *guest)
{
    if (guest->stage == GUEST_PRESENT)
        tell_of(guest, "went");
    guest_line_close(&guest->line);
    json_decref(guest->hello);
    json_decref(guest->reply);
    free(guest);
}

void desk_guest_request(struct desk_guest *guest, const json_t *operation)
{
    json_t *request = json_object();
    json_object_update(request, (json_t *)operation);
    json_object_set_new(request, "id", json_integer(++guest->last_id));
    guest_line_send(&guest->line, request);
    json_decref(request);
    json_decref(guest->reply);
    guest->reply = NULL;
    guest->owes_reply = true;
    guest->heard_ms = clock_milliseconds();
}

static bool take_hello(struct desk_guest *guest, json_t *packet)
{
    json_int_t rank = 0;
    json_int_t ranks = 0;
    json_int_t pid = 0;
    json_int_t process = 0;
    const char *model = NULL;
    if (json_unpack(packet, "{s{sIsIsIsIss}}", "hello", "rank", &rank, "ranks", &ranks, "pid", &pid,
                    "process", &process, "model", &model) < 0 ||
        rank < 0 || rank >= ranks || ranks >= INT_MAX)
        return false;
    guest->hello = json_pack("{sIsIsIsIss}", "rank", rank, "ranks", ranks, "pid", pid, "process", process,
                             "model", model);
    guest->rank = (int)rank;
    guest->stage = GUEST_NAMED;
    return true;
}

static void become_present(struct desk_guest *guest)
{
    if (guest->stage != GUEST_ADMITTED)
        return;
    guest->stage = GUEST_PRESENT;
    tell_of(guest, "came");
}

static bool take_event(struct desk_guest *guest, json_t *event)
{
    const char *code = json_string_value(json_object_get(event, "event"));
    if (!code || text_equal(code, "came") || text_equal(code, "went") ||
        !json_is_integer(json_object_get(event, "time")))
        return false;
    /* Its rules may fire before it has replied to the orders that brought them. */
    become_present(guest);
    json_object_set_new(event, "rank", json_integer(guest->rank));
    guest->owner->take_event(guest->owner->context, json_incref(event));
    return true;
}

/* A guest that could not read a request does not know its id. */
static bool take_reply(struct desk_guest *guest, json_t *reply)
{
    const json_t *id = json_object_get(reply, "id");
    if (!guest->owes_reply || (!json_is_null(id) && json_integer_value(id) != guest->last_id))
        return false;
    guest->reply = guest->is_late ? NULL : json_incref(reply);
    guest->owes_reply = false;
    guest->is_late = false;
    become_present(guest);
    return true;
}

static bool take_packet(void *context, json_t *packet)
{
    struct desk_guest *guest = context;
    if (guest->stage == GUEST_UNNAMED)
        return take_hello(guest, packet);
    if (guest->last_id == 0)
        return false;
    return json_object_get(packet, "event") ? take_event(guest, packet) : take_reply(guest, packet);
}

void desk_guest_serve(struct desk_guest *guest)
{
    guest_line_push(&guest->line);
    if (guest_line_pull(&guest->line, take_packet, guest))
        guest->heard_ms = clock_milliseconds();
}
