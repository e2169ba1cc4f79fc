/* The command that reaches another host of a job that mpiexec started. */
#pragma once

#include "debug/stacks/rank_search.h"

struct remote_shell {
    char **words; /* those before the host */
    char *folder; /* where it must run, or NULL */
};

/* The user's choice, which may be NULL; else what the launcher uses; else ssh. */
struct remote_shell remote_shell_choose(const char *choice, const struct node_findings *findings,
                                        uid_t owner);
void remote_shell_free(struct remote_shell *shell);

/* The vector of words that runs `command`, a vector too, on the host. NULL if that is no host's name. */
char **remote_shell_command(const struct remote_shell *shell, const char *host, char *const *command);
