/* What the root and the branches of the tree agree on.
 *
 * The tree joins the agents of a run, and knows nothing of what they say. A node joins at the root, which
 * gives it a parent. Its events go up, numbered, and it keeps each until the root's receipt has come back, so
 * a dead parent loses none but its own. A node that gets no receipts joins anew, and if that fails too it
 * turns to the run directory. Requests go down to all, and their answers are folded on the way up. Only the
 * record's lane has requests through the run directory.
 */
#pragma once

#include "tree/message.h"

enum {
    SIGN_OF_LIFE_EVERY_MS = 250,
    /* After so long without a word, a vertex takes its parent or its child for gone. */
    LINK_PATIENCE_MS = 3000,
    JOIN_PATIENCE_MS = 2000,
    /* For a node that has much to lose without TCP. The root takes it for lost only later. */
    INSISTENT_JOIN_PATIENCE_MS = 7000,
};

enum transport_choice {
    CHOOSE_AUTO,
    CHOOSE_TCP,
    CHOOSE_DIRECTORY,
    TRANSPORT_CHOICES
};

/* Folds one more answer to a request into a vector, which is empty at first. */
typedef void reduction(uint8_t **folded, struct cursor answer);

struct tree_settings {
    enum transport_choice transport;
    const char *interface;  /* NULL for all */
    const char *run_folder; /* NULL if this node does not see it */
    reduction *reduce;
};
