/* A rank for the guest to live in: a small runtime behind a gate, and the agent's end of the socket.
 *
 * In the JSON of these functions, ' stands for ". */
#pragma once

#include <jansson.h>
#include <pthread.h>

#include "gate/gate.h"

enum mock_kind {
    SOLVE, /* unfolds; line 10 */
    LEAF,  /* labelled `first`; line 20. Its variable n is ten times its index. */
    MOCK_KINDS
};

enum {
    MOST_MOCK_FRAGMENTS = 256,
    MOCK_RANK = 1
};

struct mock_fragment {
    enum mock_kind kind;
    int32_t index;
    const struct mock_fragment *parent;
    _Atomic enum gate_progress progress;
    uint32_t marks;
    _Atomic unsigned runs;
    bool has_failed_for_good;
    bool is_substituted;
};

struct mock_rank {
    struct gate gate;
    _Atomic uint8_t interests[MOCK_KINDS];
    _Atomic uint8_t data_interests[1];
    struct mock_fragment fragments[MOST_MOCK_FRAGMENTS];
    _Atomic size_t count;

    char *folder;
    bool has_entered;
    int socket;
    char *received; /* a vector */
    json_t *events; /* that have not been taken */
    json_int_t last_id;
};

/* Lets the guest enter, with this as the first request. */
struct mock_rank *mock_start(enum gate_model model, const char *first_request);
/* Closes the socket, and waits for the guest to go. */
void mock_hang_up(struct mock_rank *rank);
void mock_destroy(struct mock_rank *rank);

void mock_send(const struct mock_rank *rank, const char *bytes, size_t size);
/* The next packet that is no event. The caller releases this and the next two. */
json_t *mock_receive(struct mock_rank *rank);
json_t *mock_ask(struct mock_rank *rank, const char *request);
/* All that the guest has told so far. */
json_t *mock_take_events(struct mock_rank *rank);

/* With a client attending. */
void mock_order(struct mock_rank *rank, int round, bool pauses, const char *rules);

/* What the runtime does. A fragment that is dropped is done without having run. */
struct mock_fragment *mock_create(struct mock_rank *rank, enum mock_kind kind, int32_t index,
                                  const struct mock_fragment *parent);
enum gate_verdict mock_tell(struct mock_rank *rank, enum gate_event_code code,
                            struct mock_fragment *fragment);
/* Returns whether it has run. */
bool mock_run(struct mock_rank *rank, struct mock_fragment *fragment);
/* x[index] = value */
void mock_compute(struct mock_rank *rank, int32_t index, struct gate_value value);

/* Fails unless the value has what the expected one has. Objects may have further members. It takes the value.
 */
void expect_json(json_t *value, const char *expected);
