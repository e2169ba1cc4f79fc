/* A far node's vertex of the tree that terms.h describes. One thread uses it. */
#pragma once

#include "base/error.h"
#include "tree/terms.h"

struct tree_branch;

struct tree_request {
    enum tree_lane lane;
    uint64_t id;
    uint64_t code;
    uint8_t *body; /* a vector */
};

/* The tree's own thread calls it. It makes one vector of a vector of answers, any of which may be malformed.
 */
struct answer_folder {
    uint8_t *(*fold)(const void *context, uint8_t *const *answers);
    const void *context; /* must outlast the branch */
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
uint64_t tree_branch_send(struct tree_branch *branch, enum tree_lane lane, uint8_t *event);
struct branch_state tree_branch_state(struct tree_branch *branch);

/* Gives the lane's newest request, once. The caller frees its body. */
bool tree_branch_take_request(struct tree_branch *branch, enum tree_lane lane, struct tree_request *request);

/* It follows the events that were sent before it. In the companion's lanes it waits until the root has them.
 */
void tree_branch_answer(struct tree_branch *branch, const struct tree_request *request, struct cursor answer);

/* Has it try for longer before it turns to the run directory, from which there is no way back. */
void tree_branch_insist_on_tcp(struct tree_branch *branch);

/* These are for the companion's lanes. The bell is a descriptor, which is readable when a request has come.
 */
void tree_branch_fold_with(struct tree_branch *branch, struct answer_folder folder);
int tree_branch_bell(const struct tree_branch *branch);
void tree_branch_silence_bell(struct tree_branch *branch);
