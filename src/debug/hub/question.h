/* What the root can ask of all nodes. Each answers from what it knows, and the answers are folded on the way
 * up. */
#pragma once

#include <jansson.h>

/* An agent's end of its ranks' guests. */
struct desk;
struct agent;

struct question {
    const char *name;
    /* On each node, the root's too. `ranks` is a set as in language/rank_ranges.h, or NULL. */
    json_t *(*answer)(struct desk *desk, const json_t *body, const json_t *ranks);
    /* Folds an answer, which may itself be folded from several, into another. In any order. */
    void (*reduce)(json_t *folded, const json_t *answer);
};

/* Finds a question of any command by its name, or returns NULL. */
typedef const struct question *question_finder(const char *name);

/* Has each of the node's guests among `ranks` perform an operation of guest/protocol.h. Returns
 *
 *   {"items": [{"ranks": RANKS, "item": ITEM}...], "more": N, "answered": RANKS, "errors": the same as items}
 *
 * in which equal items are one. A guest that is silent for too long is not among those that have answered. */
json_t *desk_ask_guests(struct desk *desk, const json_t *operation, const json_t *ranks);

/* The reduction for that. Past MOST_FOLDED_ITEMS, or the "limit" that an operation has, they are counted,
 * once for each rank. Items are in the order of their lowest ranks, and then in that rank's own. */
void fold_equal_items(json_t *folded, const json_t *answer);

struct agent *desk_agent(const struct desk *desk);

enum {
    MOST_FOLDED_ITEMS = 10000
};
