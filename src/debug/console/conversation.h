#pragma once

#include "debug/console/client.h"

/* Takes commands from a person at a terminal, until the input ends or the link does. */
void conversation_hold(struct client *client);
