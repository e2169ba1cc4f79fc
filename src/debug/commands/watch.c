#include "debug/commands/table.h"
#include "debug/session/chronicle.h"
#include "debug/session/trigger.h"

static const char FAMILY[] = "watch";

static void note(struct session *session, struct point *point, size_t rule, const json_t *event)
{
    (void)point, (void)rule;
    chronicle_add(session, event);
}

static void note_losses(struct session *session, struct point *point)
{
    if (point->dropped > 0)
        chronicle_note_loss(session, point->number, point->dropped);
}

static int run(struct invocation *invocation, struct error *err)
{
    struct trigger trigger;
    int status = trigger_read_command(&trigger, invocation, MOMENTS_ALL, err);
    if (status == 0) {
        json_t *rules = trigger_rules(&trigger, "tell", invocation->ranks);
        trigger_set_point(
            &trigger, invocation,
            (struct point){.family = FAMILY, .rules = rules, .on_event = note, .on_tick = note_losses});
    }
    trigger_free(&trigger);
    return status;
}

const struct debug_command WATCH_DEBUG_COMMAND = {
    .name = "watch",
    .usage = "NAME [MOMENT...] [if CONDITION]",
    .summary = "record what happens to fragments or messages, for `history`",
    .details = "It does not stop the job. The moments and conditions are those of `break`.\n"
               "  watch x[3][*]\n"
               "  watch 0->1:7\n",
    .states = JOB_LIVE,
    .models = FOR_ANY_MODEL,
    .run = run,
};

const struct debug_command WATCH_LIST_DEBUG_COMMAND = {
    LISTS_POINTS(FAMILY), .name = "watch list", .summary = "list the watches", .models = FOR_ANY_MODEL};

const struct debug_command WATCH_REMOVE_DEBUG_COMMAND = {REMOVES_POINTS(FAMILY), .name = "watch remove",
                                                         .summary = "remove watches; their history stays",
                                                         .models = FOR_ANY_MODEL};
