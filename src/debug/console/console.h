/* The debugger's client for people, scripts and tools. */
#pragma once

#include "debug/link/link.h"

enum {
    EXIT_COMMAND_REFUSED = 1
};

struct console_plan {
    struct link_plan link;
    const char *script_path;  /* "-" for standard input; NULL for none */
    const char *init_path;    /* NULL for the default */
    const char *remote_shell; /* reaches a far rank for gdb; NULL to choose one */
    bool speaks_json;
};

/* Returns the exit status. */
int console_run(const struct console_plan *plan);
