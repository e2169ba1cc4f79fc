#include "debug/link/ssh_command.h"

#include "base/containers.h"
#include "base/text.h"
#include "debug/stacks/remote_shell.h"

char **ssh_command(const struct ssh_hop *hop, char *const *words, struct error *err)
{
    struct remote_shell shell = {0};
    arrput(shell.words, text_copy("/bin/sh"));
    arrput(shell.words, text_copy("-c"));
    /* It stays in the terminal's foreground, where it can ask for a password. */
    arrput(shell.words, text_format("trap '' INT; exec %s \"$@\"", hop->shell ? hop->shell : "ssh"));
    arrput(shell.words, text_copy("parlens"));
    if (hop->wants_terminal)
        arrput(shell.words, text_copy("-t"));
    char **command = remote_shell_command(&shell, hop->host, words);
    remote_shell_free(&shell);
    if (command)
        arrput(command, NULL);
    else
        fail(err, "'%s' is not the name of a host", hop->host);
    return command;
}

char **relay_words(const struct link_plan *plan)
{
    char **words = NULL;
    arrput(words, text_copy(plan->remote_parlens ? plan->remote_parlens : "parlens"));
    arrput(words, text_copy(RELAY_COMMAND_NAME));
    return words;
}
