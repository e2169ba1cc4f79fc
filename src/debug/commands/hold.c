/* hold: keeps fragments or MPI calls from beginning, while the rest of the job goes on. */
#include "debug/commands/table.h"
#include "debug/session/clauses.h"
#include "debug/steering/clauses.h"
#include "debug/steering/settling.h"
#include "debug/steering/subtrees.h"

/* The first rule holds. The point's state is its pattern, by which `release` knows it; or NULL. */
static int add_hold(struct invocation *invocation, const struct trigger *trigger, const char *root,
                    struct error *err)
{
    struct session *session = invocation->session;
    char *pattern = trigger->pattern ? pattern_words(trigger->pattern) : NULL;
    struct point point = {
        .family = HOLD_FAMILY,
        .words = words_with_ranks(invocation),
        .rules = trigger_rules(trigger, "hold", invocation->ranks),
        .is_quiet = !pattern,
        .free_state = free,
        .state = pattern,
    };
    /* What has unfolded already is held by holding its descendants. */
    if (!root && !trigger->condition && may_unfold(session, pattern)) {
        json_object_del(json_array_get(point.rules, 0), "pattern");
        root = pattern;
    }
    const struct point *added =
        root ? add_subtree_point(session, point, root, err) : session_add_point(session, point);
    if (!added)
        return -1;
    reply_with_point(invocation, added);
    return 0;
}

static int require_beginning(struct trigger *trigger, struct error *err)
{
    if (trigger->names_moments)
        return fail(err, "a hold keeps things from beginning, so it takes no moment");
    if (json_array_size(trigger->computation_events) > 0)
        json_array_clear(trigger->datum_events);
    else if (!trigger->is_mpi)
        return fail(err, "that names data; hold the call, the label or the line that writes it");
    return 0;
}

static int hold(struct invocation *invocation, struct error *err)
{
    struct trigger trigger;
    char *root = NULL;
    int status = trigger_read_under(&trigger, &root, invocation, err);
    if (status == 0)
        status = require_beginning(&trigger, err);
    if (status == 0)
        status = add_hold(invocation, &trigger, root, err);
    trigger_free(&trigger);
    free(root);
    return status;
}

const struct debug_command HOLD_DEBUG_COMMAND = {
    .name = "hold",
    .usage = "NAME [under FRAGMENT] [if CONDITION]",
    .summary = "keep fragments, MPI calls or messages from beginning",
    .details = "The rest of the job goes on, and stops when only what is held is left.\n"
               "A fragment that unfolds is held with its descendants. See `held` and `release`.\n"
               "  hold write[*]\n"
               "  hold write under solve[2]\n"
               "  hold MPI_Send tag 7 on 1\n"
               "  hold 1->0\n",
    .states = JOB_LIVE,
    .models = FOR_ANY_MODEL,
    .run = hold,
};

const struct debug_command HOLD_LIST_DEBUG_COMMAND = {LISTS_POINTS(HOLD_FAMILY), .name = "hold list",
                                                      .summary = "list the holds", .models = FOR_ANY_MODEL};

const struct debug_command HOLD_REMOVE_DEBUG_COMMAND = {REMOVES_POINTS(HOLD_FAMILY), .name = "hold remove",
                                                        .summary = "end holds, and release what they keep",
                                                        .models = FOR_ANY_MODEL};
