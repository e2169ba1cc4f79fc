/* The root's list of nodes, and the shape of the tree. */
#pragma once

#include <netinet/in.h>

#include "log/format.h"
#include "tree/packing.h"

enum {
    PARENT_IS_ROOT = -1
};

struct tree_node {
    uint64_t token;
    char *host;
    enum node_transport transport; /* TRANSPORT_NONE until it has found one */
    uint64_t heard_ms;
    uint64_t events_taken;
    struct packing packing; /* only for the tree's own thread */
    char address[INET_ADDRSTRLEN];
    unsigned port; /* 0 if it takes no children */
    int parent;    /* an index */
    bool is_unfit; /* a child could not get through it */
};

struct roster {
    struct tree_node *nodes; /* a vector, in the order of their joining */
    int fan_out;
    struct {
        uint64_t key;
        int value;
    } * indices; /* by token */
};

/* These return NULL for a node that has not joined, or for one too many. It is valid until the next joins. */
struct tree_node *roster_find(struct roster *roster, uint64_t token);
struct tree_node *roster_enrol(struct roster *roster, const struct message *join);

/* Gives the node the parent nearest to the root that is alive and has room. Returns it, or NULL for the root.
 */
const struct tree_node *roster_place(struct roster *roster, struct tree_node *node, bool had_dead_place,
                                     uint64_t now_ms);
void roster_free(struct roster *roster);
