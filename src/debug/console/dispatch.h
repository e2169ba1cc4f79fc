/* Carries out a line: in the client if it is one of its own commands, and else at the root. */
#pragma once

#include "debug/console/client.h"
#include "debug/link/line_reader.h"

/* Returns the response, for the caller to show. */
json_t *dispatch_command(struct client *client, const char *text);

/* The same for a line as it was read. It returns NULL for a blank one or a comment. */
json_t *dispatch_line(struct client *client, const struct text_line *line);

/* After the response is shown: sees the job out, if the command was `quit`. */
void dispatch_finish(struct client *client);
