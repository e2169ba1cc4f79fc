/* Commands that run on another host. */
#pragma once

#include "debug/link/link.h"

/* The subcommand that a client runs through ssh. */
#define RELAY_COMMAND_NAME "debug-relay"

struct ssh_hop {
    const char *shell; /* as a user writes it, with options; NULL for ssh */
    const char *host;
    bool wants_terminal;
};

/* The vector, ending with NULL, that runs the vector `words` there, each as one word. Ctrl-C does not end
 * it. NULL if that is no host's name. */
char **ssh_command(const struct ssh_hop *hop, char *const *words, struct error *err);

/* A vector with the first words of the plan's remote relay. */
char **relay_words(const struct link_plan *plan);
