#pragma once

#include "debug/console/client.h"

/* Answers the lines of standard input until it ends: requests in JSON, and plain commands. */
void json_input_serve(struct client *client);
