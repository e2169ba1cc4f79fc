#include "launch/nodes/node_agent.h"

#include "cli/command.h"
#include "debug/commands/table.h"
#include "debug/hub/outpost.h"
#include "log/ring.h"

static int serve(const struct arguments *arguments)
{
    if (arguments->operand_count != 1)
        return usage_error(arguments->command, "this command is not for typing: ranks start it");
    struct outpost *outpost = outpost_create(DEBUG_COMMANDS.find_question);
    int status = node_agent_start(arguments->operands[0], outpost_companion(outpost));
    outpost_destroy(outpost);
    return status;
}

const struct command NODE_AGENT = {
    .name = NODE_AGENT_COMMAND,
    .operands = "RING-FOLDER",
    .summary = "Serve the ranks of one node in a run that was started on another",
    .run = serve,
};
