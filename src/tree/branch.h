/* A far node's vertex of the tree that terms.h describes. One thread uses it. */
#pragma once

#include "base/error.h"
#include "tree/terms.h"

struct tree_branch;

struct tree_request {
    uint64_t id;
    uint64_t code;
    uint8_t *body; /* a vector */
};

struct branch_state {
    uint64_t delivered; /* the place of the last event that is safe */
    size_t kept_bytes;
    uint64_t root_silent_ms;
    bool uses_directory;
    bool root_has_left; /* it has deleted the mailbox */
};

/* `contact` may be NULL if the run directory is shared. It borrows the settings' strings. */
struct tree_branch *tree_branch_create(const struct tree_settings *settings, const char *host,
                                       const char *contact, struct error *err);

/* Accepts NULL. */
void tree_branch_destroy(struct tree_branch *branch);

/* By which the root knows it. */
uint64_t tree_branch_token(const struct tree_branch *branch);

/* Takes the vector. Returns the event's place. */
uint64_t tree_branch_send(struct tree_branch *branch, uint8_t *event);
struct branch_state tree_branch_state(struct tree_branch *branch);

/* Gives the newest request, once. The caller frees its body. */
bool tree_branch_take_request(struct tree_branch *branch, struct tree_request *request);

/* It follows the events that were sent before it. */
void tree_branch_answer(struct tree_branch *branch, uint64_t request_id, struct cursor answer);
