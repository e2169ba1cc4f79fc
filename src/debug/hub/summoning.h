/* The agent's part of gate/summons.h. */
#pragma once

#include "agent/ring_folder.h"

/* Returns the socket at which the guests will knock, or -1. */
int summoning_begin(struct ring_folder *rings, struct error *err);
void summoning_end(struct ring_folder *rings, int listener);
