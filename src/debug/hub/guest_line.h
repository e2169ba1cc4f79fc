/* An agent's end of one guest's socket: lines of JSON in both directions. It never blocks. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct guest_line {
    int socket;
    char *unsent; /* vectors */
    char *unread;
    size_t sent;
    /* The guest has closed it, or has sent what is no packet. */
    bool is_broken;
};

void guest_line_close(struct guest_line *line);

void guest_line_send(struct guest_line *line, const json_t *packet);

/* Sends what the socket had no room for. Returns whether some is still left. */
bool guest_line_push(struct guest_line *line);

/* Reads a bounded amount, and shows each whole packet; `take` returns false for one that it cannot accept.
 * Returns whether anything came. */
bool guest_line_pull(struct guest_line *line, bool (*take)(void *context, json_t *packet), void *context);
