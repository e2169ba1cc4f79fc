#include "debug/commands/table.h"
#include "debug/session/trigger.h"

static const char FAMILY[] = "breakpoint";

static int run(struct invocation *invocation, struct error *err)
{
    struct trigger trigger;
    int status = trigger_read_command(&trigger, invocation, MOMENTS_BEGINNING, err);
    if (status == 0) {
        json_t *rules = trigger_rules(&trigger, "stop", invocation->ranks);
        trigger_set_point(&trigger, invocation, (struct point){.family = FAMILY, .rules = rules});
    }
    trigger_free(&trigger);
    return status;
}

const struct debug_command BREAK_DEBUG_COMMAND = {
    .name = "break",
    .synonym = "breakpoint",
    .usage =
        "NAME|FILE:LINE [created|ready|unfolded|finished|computed|transferred|used|destroyed] [if CONDITION]",
    .summary = "pause the job at a fragment or a line",
    .details =
        "Unless you name other moments, it stops when a data fragment has been computed, and before a\n"
        "computation runs or unfolds. A condition may use the value, the statement's counters and\n"
        "parameters, the indices $1, $2..., and `rank`.\n"
        "  break x[3][*] if value < 0\n"
        "  break step[5] finished\n"
        "  break heat.fa:12 if t == 100\n",
    .states = JOB_LIVE,
    .models = FOR_DATAFLOW,
    .run = run,
};

const struct debug_command BREAK_CALL_DEBUG_COMMAND = {
    .name = "break",
    .synonym = "breakpoint",
    .usage = "[FUNCTION|FILE:LINE|CHANNEL] [called|returned|sent|received] [peer N] [tag N] [comm NAME] [if "
             "CONDITION]",
    .summary = "pause the job at a call or a message",
    .details =
        "Unless you name other moments, it stops before a call is made, and before a message is sent. A\n"
        "condition may use peer, tag, comm, count, payload and rank.\n"
        "  break MPI_Recv peer 2 on 0\n"
        "  break ring.c:41 returned\n"
        "  break tag 7\n"
        "  break 0->1 received if payload[0] < 0\n",
    .states = JOB_LIVE,
    .models = FOR_MPI,
    .run = run,
};

const struct debug_command BREAK_LIST_DEBUG_COMMAND = {
    LISTS_POINTS(FAMILY), .name = "break list", .synonym = "breakpoint", .summary = "list the breakpoints",
    .models = FOR_ANY_MODEL};

const struct debug_command BREAK_REMOVE_DEBUG_COMMAND = {
    REMOVES_POINTS(FAMILY), .name = "break remove", .synonym = "breakpoint", .summary = "remove breakpoints",
    .models = FOR_ANY_MODEL};
