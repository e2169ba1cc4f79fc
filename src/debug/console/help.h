/* The root's help and completion, with the client's own commands and aliases added. Both return a response.
 */
#pragma once

#include "debug/console/client.h"

/* `topic` is "" for the list of commands. */
json_t *help_on(struct client *client, const char *topic);

json_t *help_complete(struct client *client, const char *start_of_line);
