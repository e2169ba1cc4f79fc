/* What the debugger puts into the tree's lanes. Each body is one JSON object, but for events, which are
 * lines.
 *
 *   standing   the ORDERS of guest/protocol.h
 *   question   {"question": NAME, "body": ..., "ranks": RANKS}
 *   answer     {"question": NAME, "answer": ..., "guests": RANKS, "silent": RANKS, "oversized": RANKS}
 *
 * "guests" are those of the nodes that have answered, and "silent" those of them that have not. The answers
 * for the "oversized" have been left out. Orders are answered with neither a name nor an "answer". */
#pragma once

#include "debug/hub/question.h"
#include "tree/message.h"

/* A node's first event. It has "trouble" if the node cannot have guests, and comes again if that begins
 * later. */
#define NODE_OPENED_EVENT "opened"

enum {
    MOST_ENVELOPE_BYTES = MAX_MESSAGE_SIZE / 2
};

/* The question that has the guests perform the operation that is its body. */
extern const struct question GUESTS_QUESTION;

/* NULL unless the bytes are one JSON object. */
json_t *envelope_read(struct cursor bytes);

/* Adds to a vector. */
void envelope_append(uint8_t **bytes, const json_t *object);

/* A node's own answer. `question` is NULL for orders, and for a request that makes no sense. */
json_t *envelope_answer(struct desk *desk, const struct question *question, const json_t *body,
                        const json_t *ranks);

/* Folds an answer into another. `question` may be NULL. */
void envelope_fold(json_t *folded, const json_t *answer, const struct question *question);

/* Returns a vector. An answer that is too large is taken out. */
uint8_t *envelope_seal(json_t *answer);

/* NULL if the request or the answer names none that is known. */
const struct question *envelope_question(const json_t *envelope, question_finder *find);

/* Folds a vector of sealed answers into one. */
uint8_t *envelope_fold_sealed(uint8_t *const *answers, question_finder *find);
