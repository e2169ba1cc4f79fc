#include "tree/roster.h"

#include <limits.h>

#include "base/containers.h"
#include "tree/terms.h"

enum {
    FRESH_WITHIN_MS = 4 * SIGN_OF_LIFE_EVERY_MS,
    NO_PLACE = INT_MAX
};

struct tree_node *roster_find(struct roster *roster, uint64_t token)
{
    ptrdiff_t entry = hmgeti(roster->indices, token);
    return entry < 0 ? NULL : &roster->nodes[roster->indices[entry].value];
}

struct tree_node *roster_enrol(struct roster *roster, const struct message *join)
{
    if (!roster_find(roster, join->node) && arrlen(roster->nodes) < MAX_NODES - 1) {
        hmput(roster->indices, join->node, (int)arrlen(roster->nodes));
        arrput(roster->nodes,
               ((struct tree_node){
                   .token = join->node, .host = cursor_text(join->body), .parent = PARENT_IS_ROOT}));
    }
    return roster_find(roster, join->node);
}

static bool is_linked(const struct tree_node *node, uint64_t now_ms, uint64_t patience_ms)
{
    return node->transport == TRANSPORT_TCP && now_ms - node->heard_ms <= patience_ms;
}

/* NO_PLACE if its way to the root leads through the joiner, or through a node that is not sound. */
static int depth_as_parent(const struct roster *roster, int index, int joiner, uint64_t now_ms)
{
    if (!roster->nodes[index].port || roster->nodes[index].is_unfit)
        return NO_PLACE;
    int depth = 0;
    for (; index != PARENT_IS_ROOT; index = roster->nodes[index].parent, depth++) {
        if (index == joiner || !is_linked(&roster->nodes[index], now_ms, FRESH_WITHIN_MS))
            return NO_PLACE;
    }
    return depth;
}

static int find_parent(const struct roster *roster, int joiner, uint64_t now_ms)
{
    int count = (int)arrlen(roster->nodes);
    int *tallies = allocate((size_t)count + 1, sizeof *tallies);
    int *children_of = tallies - PARENT_IS_ROOT;
    for (int i = 0; i < count; i++)
        children_of[roster->nodes[i].parent] +=
            i != joiner && is_linked(&roster->nodes[i], now_ms, LINK_PATIENCE_MS);
    int parent = PARENT_IS_ROOT;
    int least_depth = children_of[PARENT_IS_ROOT] < roster->fan_out ? 0 : NO_PLACE;
    for (int i = 0; i < count && least_depth > 0; i++) {
        int depth = children_of[i] < roster->fan_out ? depth_as_parent(roster, i, joiner, now_ms) : NO_PLACE;
        if (depth < least_depth) {
            least_depth = depth;
            parent = i;
        }
    }
    free(tallies);
    return parent;
}

const struct tree_node *roster_place(struct roster *roster, struct tree_node *node, bool had_dead_place,
                                     uint64_t now_ms)
{
    /* Some clusters let nodes talk to the root's but not to each other. */
    if (had_dead_place && node->parent != PARENT_IS_ROOT)
        roster->nodes[node->parent].is_unfit = true;
    node->parent = had_dead_place ? PARENT_IS_ROOT : find_parent(roster, (int)(node - roster->nodes), now_ms);
    return node->parent == PARENT_IS_ROOT ? NULL : &roster->nodes[node->parent];
}

void roster_free(struct roster *roster)
{
    FOR_EACH (node, roster->nodes) {
        free(node->host);
        packing_free(&node->packing);
    }
    arrfree(roster->nodes);
    hmfree(roster->indices);
}
