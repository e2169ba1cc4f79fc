/* What travels in the tree, over TCP and through the run directory alike. It is not stored, so it changes
 * freely; TREE_PROTOCOL keeps two releases from talking. */
#pragma once

#include "log/varint.h"

enum {
    TREE_PROTOCOL = 2,
    MAX_MESSAGE_SIZE = 128 * 1024 * 1024
};

enum message_kind {
    MESSAGE_JOIN,    /* straight to the root; the body is the host's name */
    MESSAGE_PLACE,   /* its reply; the body is the parent's endpoint, or empty for the root */
    MESSAGE_EVENT,   /* up */
    MESSAGE_RECEIPT, /* its reply, down to one node */
    MESSAGE_REQUEST, /* down to all */
    MESSAGE_ANSWER,  /* up, folded with others on the way */
    MESSAGE_KINDS
};

/* Each lane has its own newest request, so that its user need not know of the others. */
enum tree_lane {
    TREE_LANE_RECORD,   /* the supervisor's; the next two are its companion's */
    TREE_LANE_STANDING, /* its newest request also reaches the nodes that join later */
    TREE_LANE_QUESTIONS,
    TREE_LANE_PACKED, /* the tree's own: events in which the root's children send the companion's answers */
    TREE_LANES
};

/* How a node's clock stands to the root's. */
struct clock_reading {
    int64_t offset_ns; /* to add to the node's */
    uint64_t error_ns;
    bool is_measured; /* if not, the offset leads to the node's wall clock */
};

struct message {
    enum message_kind kind;
    enum tree_lane lane; /* of an event, a request or an answer */
    uint64_t node;       /* the random token of the node that it is from or for */
    uint64_t id;         /* a request's, or an event's place from 1; an event of place 0 only shows life */
    uint64_t code;       /* of a request and its answers */
    uint64_t nodes_answered;
    uint64_t port;           /* on which a joining node takes children */
    uint64_t had_dead_place; /* whether its last parent never passed on a receipt to it */
    uint64_t sent_ns;        /* by the node's clock; a reply repeats it */
    uint64_t root_ns;        /* when the root replied */
    struct clock_reading clock;
    struct cursor body; /* borrowed */
};

/* Returns a vector. */
uint8_t *message_encode(const struct message *message);

/* The body then points into the input. Returns false if it is malformed. */
bool message_decode(struct cursor in, struct message *message);

/* Between vectors of bytes and cursors. */
struct cursor bytes_cursor(const uint8_t *bytes);
void bytes_append(uint8_t **bytes, struct cursor more);
void bytes_put_varint(uint8_t **bytes, uint64_t value);
uint8_t *bytes_copy(struct cursor bytes);

/* Frees a vector of vectors, and empties it. */
void bytes_free_all(uint8_t ***vectors);

struct cursor text_cursor(const char *text);

/* The caller frees it. */
char *cursor_text(struct cursor text);
