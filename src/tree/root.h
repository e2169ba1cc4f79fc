/* The root of the tree that terms.h describes. One thread uses it. */
#pragma once

#include "base/error.h"
#include "tree/roster.h"
#include "tree/terms.h"

struct tree_root;

struct tree_event {
    size_t node; /* an index, from 0 */
    struct clock_reading clock;
    uint8_t *body; /* a vector */
};

/* It opens no port until it is told to, or a node shows itself in the run directory. It borrows the settings'
 * strings. */
struct tree_root *tree_root_create(const struct tree_settings *settings, int fan_out, struct error *err);

/* Also deletes the mailbox. Accepts NULL. */
void tree_root_destroy(struct tree_root *root);

/* Opens the port. Returns the contact as text, which the caller frees. */
char *tree_root_listen(struct tree_root *root, struct error *err);

/* Returns a vector of the events since the last call, each node's in order. The caller frees their bodies. */
struct tree_event *tree_root_take_events(struct tree_root *root, enum tree_lane lane);

/* Looks into the run directory now, and not when that is next due. */
void tree_root_read_mail(struct tree_root *root);

/* Renews a vector with the state of every node. The host names stay the root's. */
void tree_root_list_nodes(struct tree_root *root, struct tree_node **nodes);

/* Sends a request to all, in place of the lane's last. */
void tree_root_ask(struct tree_root *root, enum tree_lane lane, uint64_t code, struct cursor body);

/* How many nodes have answered the record's last request. Renews a vector with their answers, folded into
 * one. */
size_t tree_root_answers(struct tree_root *root, uint8_t **folded);

/* The same count for one of the companion's lanes. Gives a vector of the answers since the last call, for
 * bytes_free_all(). */
size_t tree_root_take_answers(struct tree_root *root, enum tree_lane lane, uint8_t ***answers);

/* A descriptor, which is readable when the companion's lanes have had an event or an answer. */
int tree_root_bell(const struct tree_root *root);
void tree_root_silence_bell(struct tree_root *root);
