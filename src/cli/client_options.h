/* The options that `debug` and `attach` share. They are the first rows of either's table. */
#pragma once

#include "cli/command.h"
#include "debug/console/console.h"

enum client_row {
    CLIENT_BATCH,
    CLIENT_JSON,
    CLIENT_INIT,
    CLIENT_SSH,
    CLIENT_SSH_COMMAND,
    CLIENT_REMOTE_PARLENS,
    CLIENT_REMOTE_SHELL,
    CLIENT_ROWS
};

// clang-format off
#define CLIENT_OPTIONS \
    [CLIENT_BATCH] = {"batch", 0, "FILE", NULL, "run the commands in FILE, or with - those on standard input"}, \
    [CLIENT_JSON] = {"json", 0, NULL, NULL, "read requests and write responses and events as JSON lines"}, \
    [CLIENT_INIT] = {"init", 0, "FILE", NULL, "run these commands first (default: ~/.config/parlens/init)"}, \
    [CLIENT_SSH] = {"ssh", 0, "HOST", NULL, "do it on HOST, through ssh; the job's paths are then those of HOST"}, \
    [CLIENT_SSH_COMMAND] = {"ssh-command", 0, "COMMAND", NULL, "with --ssh: use this, with its options, for ssh"}, \
    [CLIENT_REMOTE_PARLENS] = {"remote-parlens", 0, "PATH", NULL, "with --ssh: the parlens command on HOST"}, \
    [CLIENT_REMOTE_SHELL] = {"remote-shell", 0, "COMMAND", NULL, \
                             "reach other hosts with this (default: srun, the launcher's own, or ssh)"}
// clang-format on

#define CLIENT_EXIT_STATUS                                                                                   \
    "Exit status: 1 if a command of a batch was refused; else that of `parlens run`, but 0 after "           \
    "`detach`,\n"                                                                                            \
    "and after a `quit` that leaves no finding. 125 if the job was not reached or was lost, 2 for a usage\n" \
    "error.\n"

/* Fills in all but the plan's way to the job. Says what is wrong and returns false for a bad option. */
bool parse_client_options(const struct arguments *arguments, struct console_plan *plan);
