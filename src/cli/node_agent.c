#include "launch/nodes/node_agent.h"

#include "cli/command.h"
#include "log/ring.h"

static int serve(const struct arguments *arguments)
{
    if (arguments->operand_count != 1)
        return usage_error(arguments->command, "this command is not for typing: ranks start it");
    return node_agent_start(arguments->operands[0]);
}

const struct command NODE_AGENT = {
    .name = NODE_AGENT_COMMAND,
    .operands = "RING-FOLDER",
    .summary = "Serve the ranks of one node in a run that was started on another",
    .run = serve,
};
