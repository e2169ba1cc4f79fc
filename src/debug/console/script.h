/* A file of commands, one on each line. One that sets the job going waits for the next stop. */
#pragma once

#include "debug/console/client.h"
#include "debug/link/line_reader.h"

struct script {
    char *name; /* NULL while it is not open */
    struct line_reader lines;
};

/* "-" is standard input. */
int script_open(struct script *script, const char *path, struct error *err);
void script_close(struct script *script);

/* It goes on after a refused command, and counts it. Returns false if Ctrl-C ended it. */
bool script_run(struct script *script, struct client *client);
