#include <stdlib.h>

#include "base/memory.h"
#include "base/shell_word.h"
#include "base/text.h"
#include "debug/console/own_command.h"
#include "debug/link/keeper.h"
#include "debug/link/packet.h"

/* Nothing if there is no value. */
static void append_argument(char **text, const char *option, const char *value)
{
    if (!value)
        return;
    char *quoted = allocate(SHELL_WORD_SIZE(strlen(value)), 1);
    shell_word_write(quoted, value);
    text_append(text, " %s%s", option, quoted);
    free(quoted);
}

static int detach(struct client *client, const char *words, char **text, struct error *err)
{
    if (words[0])
        return fail(err, "detach takes no more words");
    client->has_left = true;
    if (client->has_exited)
        return 0;
    const struct link_plan *plan = &client->plan->link;
    const char *run = member_text(client->hello, "run");
    text_append(text, "Detached. The job goes on. To join it again: parlens attach");
    append_argument(text, "--ssh ", plan->ssh_host);
    append_argument(text, "--ssh-command ", plan->ssh_command);
    append_argument(text, "--remote-parlens ", plan->remote_parlens);
    append_argument(text, "", run);
    text_append(text, "\n");
    if (plan->way == LINK_LAUNCH)
        text_append(text, "What it prints from now on goes to %s/" KEPT_OUTPUT_NAME "\n", run);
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
