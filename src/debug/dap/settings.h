/* The arguments of launch and attach, which docs/editors.md lists. */
#pragma once

#include "debug/link/link.h"

/* Checks them all, and opens the link that they describe. Variables in "env" are set in this process. */
struct link *settings_open_link(const json_t *settings, bool launches, struct error *err);
