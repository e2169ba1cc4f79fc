/* What the debugger's thread may ask of an MPI process. */
#pragma once

#include "gate/gate.h"

enum {
    CHANNEL_INDICES = 3 /* from, to, tag */
};

extern const struct gate_services MPI_GATE_SERVICES;

/* Keeps a copy, as the latest of its channel. Any thread may call it. */
void services_remember_message(const struct gate_datum *message);
