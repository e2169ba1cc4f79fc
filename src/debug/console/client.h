/* What a client knows of its job. It has one request under way at a time, and shows events while it waits. */
#pragma once

#include <stdint.h>

#include "debug/console/console.h"
#include "debug/console/display.h"
#include "debug/console/trace_files.h"

struct client {
    const struct console_plan *plan;
    struct link *link;
    struct display display;
    struct trace_files traces;
    json_t *aliases; /* an object of their texts, or NULL */
    int script_depth;
    bool is_nested_too_deeply; /* all scripts but the outermost are given up */
    bool has_script_as_input;
    uint64_t refusals; /* of commands in scripts */

    json_t *hello;  /* its data; NULL until it has come */
    uint64_t stops; /* how many "stopped" and "exited" events have come */
    bool is_running;
    bool has_exited;
    int job_status;
    bool is_closed;

    bool is_quitting;
    bool has_ended_job; /* by `quit`, while it lived */
    bool has_left;      /* or is about to */
    bool was_interrupted;
};

/* False once the job has closed the link, or the user has detached, or the client has been told to go. */
bool client_is_connected(const struct client *client);

/* Shows the events that have come; if there were none, waits a while for one or for `other`, which may be -1.
 * Returns whether `other` is readable. */
bool client_wait(struct client *client, int other);

/* Returns the response, which is not shown. Ctrl-C gives up the wait. */
json_t *client_ask(struct client *client, const char *code, const char *text);

/* Until more than `stops` have come, and the job stands. Returns false if Ctrl-C came first. */
bool client_await_stop(struct client *client, uint64_t stops);

/* Waits for the job's last words, after the root has accepted `quit`. */
void client_await_closing(struct client *client);
void client_quit(struct client *client);

/* Shows the last event, "closed". A job that still lives goes on. */
void client_leave(struct client *client);
void client_free(struct client *client);
