/* spy: a breakpoint within one subtree. */
#include "debug/commands/table.h"
#include "debug/session/clauses.h"
#include "debug/steering/clauses.h"
#include "debug/steering/subtrees.h"

static const char FAMILY[] = "spy";

static int add_spy(struct invocation *invocation, const struct trigger *trigger, const char *root,
                   struct error *err)
{
    if (!root)
        return fail(err, "a spy needs a subtree, as in `spy x[*] under solve[1]`; `break` stops in any");
    struct point point = {
        .family = FAMILY,
        .words = words_with_ranks(invocation),
        .rules = trigger_rules(trigger, "stop", invocation->ranks),
    };
    const struct point *added = add_subtree_point(invocation->session, point, root, err);
    if (!added)
        return -1;
    reply_with_point(invocation, added);
    return 0;
}

/* Such an event has no computation, so it is in no subtree. */
static bool has_ownerless_moment(const struct trigger *trigger)
{
    for (size_t i = 0; i < json_array_size(trigger->datum_events); i++) {
        const char *event = json_string_value(json_array_get(trigger->datum_events, i));
        if (strcmp(event, "transferred") == 0 || strcmp(event, "destroyed") == 0)
            return true;
    }
    return false;
}

static int spy(struct invocation *invocation, struct error *err)
{
    struct trigger trigger;
    char *root = NULL;
    int status = trigger_read_under(&trigger, &root, invocation, err);
    if (status == 0 && has_ownerless_moment(&trigger))
        status =
            fail(err, "data is in a subtree only when it is computed or used; for other moments use `break`");
    if (status == 0)
        status = add_spy(invocation, &trigger, root, err);
    trigger_free(&trigger);
    free(root);
    return status;
}

const struct debug_command SPY_DEBUG_COMMAND = {
    .name = "spy",
    .usage = "NAME|FILE:LINE [MOMENT] under FRAGMENT [if CONDITION]",
    .summary = "pause the job at a fragment within one subtree",
    .details = "As `break`, but only among that fragment and its descendants, and the data that they compute "
               "or use.\n"
               "  spy smooth under solve[1]\n"
               "  spy x[*] under solve[1] if value < 0\n",
    .states = JOB_LIVE,
    .models = FOR_DATAFLOW,
    .run = spy,
};

const struct debug_command SPY_LIST_DEBUG_COMMAND = {LISTS_POINTS(FAMILY), .name = "spy list",
                                                     .summary = "list the spies", .models = FOR_DATAFLOW};

const struct debug_command SPY_REMOVE_DEBUG_COMMAND = {REMOVES_POINTS(FAMILY), .name = "spy remove",
                                                       .summary = "remove spies", .models = FOR_DATAFLOW};
