/* A client's end of a job, for the console and for DAP. It speaks docs/debug-protocol.md. One thread uses it.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

struct link;

enum link_way {
    LINK_LAUNCH,
    LINK_ATTACH,
    LINK_LISTEN
};

struct link_plan {
    enum link_way way;
    char *const *run_words;     /* to launch: what follows `parlens run`, ending with NULL */
    const char *folder;         /* where to launch, and where relative paths of the job start; or NULL */
    const char *input_path;     /* the launched program's standard input; NULL for none */
    const char *run_folder;     /* to attach to */
    const char *contact_path;   /* to listen: the file to write, for `parlens run --dial` */
    const char *ssh_host;       /* do all this there; or NULL */
    const char *ssh_command;    /* NULL for ssh */
    const char *remote_parlens; /* NULL for parlens */
};

/* A launched job is in a session of its own, and outlives the link. What it prints comes as "output" events.
 * It does not wait for the job, whose first packet is the event "hello". If the job never gets that far, what
 * it said comes as "output", and then "exited" with its status. */
struct link *link_open(const struct link_plan *plan, struct error *err);

/* Detaches. Accepts NULL. */
void link_close(struct link *link);

/* Returns the request's id. Each request gets one response, even if the job goes. Those made before "hello"
 * wait for it, but `quit` ends a launched job at once. */
json_int_t link_request(struct link *link, const char *code, const char *text);

/* The same for a request that has its id. */
void link_forward(struct link *link, const json_t *request);

/* Takes a packet of the client's own, and puts it in line with the job's. */
void link_tell(struct link *link, json_t *packet);

/* The next response or event, or NULL if there is none now. The last is the event "closed". */
json_t *link_take(struct link *link);

/* Waits until link_take() may have something, `other` is readable, a signal comes or the time is up. Returns
 * whether `other` is readable. Either may be -1. It may return early. */
bool link_wait(struct link *link, int other, int milliseconds);
