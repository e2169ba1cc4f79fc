/* What ranks tell one another. All run the same program on the same kind of machine, so letters are plain
 * structs. data/store.h and data/copies.h say how those about data fit together. */
#pragma once

#include "flow/graph/fragment.h"
#include "flow/graph/stamp.h"

enum letter_type {
    /* To a key's home. */
    LETTER_REQUEST, /* number: the reader's input; the stamp's time */
    LETTER_WRITE,  /* stamp, trail, value; or with no value, number: the size of the one that the sender keeps
                    */
    LETTER_DELETE, /* the stamp's time and kind */
    /* From it, or from the rank that keeps the value. */
    LETTER_GRANT,      /* number: the input; stamp, value; no key */
    LETTER_GRANT_COPY, /* number: the input, whose value is or will be among the copies; no key */
    LETTER_FORWARD,    /* number: the rank that needs a copy */
    LETTER_COPY,       /* stamp, value */
    LETTER_DROP,
    /* About work. */
    LETTER_FRAGMENT, /* number: 1 if it is ready, and given in answer to hunger */
    LETTER_FINISHED, /* number: the maker of a fragment that came from the addressee */
    LETTER_HUNGRY,
    LETTER_STOP, /* number: the task_ending */
    LETTER_TYPES
};

/* Larger values travel as bodies, straight from one block to another. */
enum {
    LARGEST_ENCLOSED_VALUE = 2048
};

/* A letter that is sent borrows everything. One that is read borrows from its batch, but owns its value and
 * its fragment. */
struct letter {
    enum letter_type type;
    uint64_t number;
    struct stamp stamp;
    const struct key *key;
    const uint8_t *trail;
    size_t trail_size;
    struct parlens_flow_value value;
    struct fragment *fragment;
};

bool value_is_large(struct parlens_flow_value value);

/* A multiple of 8. */
size_t letter_size(const struct letter *letter);
void letter_write(const struct letter *letter, uint8_t *out, size_t size);

/* Returns its size. A large value has room, but is not filled. */
size_t letter_read(const uint8_t *in, struct letter *letter);
