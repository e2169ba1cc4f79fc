#include "base/exit_status.h"
#include "cli/command.h"
#include "debug/dap/server.h"

static int serve(const struct arguments *arguments)
{
    if (arguments->operand_count > 0)
        return usage_error(arguments->command, "the editor names the program, in its launch configuration");
    struct error err;
    if (dap_serve(&err) == 0)
        return 0;
    tell_user("%s", err.text);
    return EXIT_PARLENS_FAILED;
}

const struct command DAP_COMMAND = {
    .name = "dap",
    .operands = "",
    .summary = "Serve an editor as its debug adapter",
    .details =
        "It speaks the Debug Adapter Protocol on standard input and output, and shows each rank as a thread.",
    .run = serve,
};
