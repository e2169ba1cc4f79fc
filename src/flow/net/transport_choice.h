/* Finds out whether the process is one of several, and loads the transport for its MPI. */
#pragma once

#include "base/error.h"
#include "flow/net/transport.h"

/* Sets NULL for a process that has no launcher and no MPI of its own. */
int transport_choose(struct transport **transport, struct error *err);
