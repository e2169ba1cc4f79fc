#include <stdlib.h>

#include "base/memory.h"
#include "base/shell_word.h"
#include "base/text.h"
#include "debug/console/own_command.h"
#include "debug/link/keeper.h"
#include "debug/link/packet.h"

static int detach(struct client *client, const char *words, char **text, struct error *err)
{
    if (words[0])
        return fail(err, "detach takes no more words");
    client->has_left = true;
    if (client->has_exited)
        return 0;
    const struct link_plan *plan = &client->plan->link;
    const char *run = packet_string(client->hello, "run");
    char *quoted = allocate(SHELL_WORD_SIZE(strlen(run)), 1);
    shell_word_write(quoted, run);
    text_append(text, "Detached. The job goes on. To join it again: parlens attach ");
    if (plan->ssh_host)
        text_append(text, "--ssh %s ", plan->ssh_host);
    text_append(text, "%s\n", quoted);
    if (plan->way == LINK_LAUNCH)
        text_append(text, "What it prints from now on goes to %s/" KEPT_OUTPUT_NAME "\n", run);
    free(quoted);
    return 0;
}

const struct own_command DETACH_COMMAND = {
    .name = "detach",
    .usage = "",
    .summary = "leave the debugger, and let the job run on",
    .details = "When its last client has gone, the job drops all breakpoints and holds, and runs on.\n"
               "`parlens attach RUN` joins it again.\n",
    .run = detach,
};
