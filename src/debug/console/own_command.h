/* The commands that a client carries out itself. Each is a row of OWN_COMMANDS. */
#pragma once

#include "debug/console/client.h"

struct own_command {
    const char *name;
    const char *usage;
    const char *summary;
    const char *details;
    /* `words` follow the name. It adds whole lines to *text. */
    int (*run)(struct client *client, const char *words, char **text, struct error *err);
};

extern const struct own_command ALIAS_COMMAND, DETACH_COMMAND, GDB_COMMAND, SOURCE_COMMAND;

/* It ends with NULL. */
extern const struct own_command *const OWN_COMMANDS[];

/* The one that the line begins with, or NULL. */
const struct own_command *own_command_of(const char *line);
