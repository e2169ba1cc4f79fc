#include "debug/console/client.h"

#include <stdio.h>

#include "base/text.h"
#include "debug/console/interrupts.h"
#include "debug/link/packet.h"

enum {
    /* So that a flood of events leaves the user a turn. */
    MOST_EVENTS_AT_ONCE = 256
};

bool client_is_connected(const struct client *client)
{
    return !client->is_closed && !client->has_left && !interrupts_ending_signal() && !ferror(stdout);
}

static void note_event(struct client *client, const json_t *event)
{
    if (packet_is(event, "event", "hello") && !client->hello) {
        client->hello = json_incref(json_object_get(event, "data"));
        client->is_running = text_equal(member_text(client->hello, "state"), "running");
    } else if (packet_is(event, "event", "running")) {
        client->is_running = true;
    } else if (packet_is(event, "event", "stopped")) {
        client->is_running = false;
        client->stops++;
    } else if (packet_is(event, "event", "exited")) {
        client->is_running = false;
        client->has_exited = true;
        client->job_status = (int)json_integer_value(packet_datum(event, "status"));
        client->stops++;
    } else if (packet_is(event, "event", "closed")) {
        client->is_closed = true;
    }
}

static void take_event(struct client *client, const json_t *event)
{
    note_event(client, event);
    bool is_filed = packet_is(event, "event", "trace") && trace_files_write(&client->traces, event);
    if (!is_filed || client->plan->speaks_json)
        display_show(&client->display, event, NULL);
}

/* Returns whether anything had come. It stops at the response to `id`, and drops those that came too late. */
static bool take_packets(struct client *client, json_int_t id, json_t **response)
{
    int count = 0;
    for (json_t *packet;
         count < MOST_EVENTS_AT_ONCE && !client->is_closed && (packet = link_take(client->link)); count++) {
        if (response && packet_is(packet, "response", NULL) && packet_id(packet) == id) {
            *response = packet;
            return true;
        }
        if (packet_is(packet, "event", NULL))
            take_event(client, packet);
        json_decref(packet);
    }
    return count > 0;
}

bool client_wait(struct client *client, int other)
{
    bool has_shown = take_packets(client, 0, NULL);
    return link_wait(client->link, other, has_shown || client->is_closed ? 0 : -1);
}

json_t *client_ask(struct client *client, const char *code, const char *text)
{
    json_int_t id = link_request(client->link, code, text);
    json_t *response = NULL;
    while (!response && client_is_connected(client) && !interrupts_are_pending()) {
        if (!take_packets(client, id, &response))
            link_wait(client->link, -1, -1);
    }
    return response ? response : packet_answer(id, "error", "the wait for the job's answer was given up");
}

bool client_await_stop(struct client *client, uint64_t stops)
{
    while ((client->stops <= stops || client->is_running) && !client->has_exited &&
           client_is_connected(client)) {
        if (interrupts_are_pending())
            return false;
        if (!take_packets(client, 0, NULL))
            link_wait(client->link, -1, -1);
    }
    return true;
}

void client_await_closing(struct client *client)
{
    while (client_is_connected(client) && !interrupts_take())
        client_wait(client, -1);
    client->has_left = true;
}

void client_quit(struct client *client)
{
    interrupts_take();
    client->has_ended_job = !client->has_exited;
    link_request(client->link, "command", "quit");
    client_await_closing(client);
}

void client_leave(struct client *client)
{
    if (client->is_closed)
        return;
    client->has_left = true;
    link_tell(client->link, packet_event("closed", "", NULL));
    while (!client->is_closed)
        take_packets(client, 0, NULL);
}

void client_free(struct client *client)
{
    link_close(client->link);
    trace_files_free(&client->traces);
    json_decref(client->aliases);
    json_decref(client->hello);
}
