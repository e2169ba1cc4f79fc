/* The command that opens a process of the job in gdb, wherever it is. */
#pragma once

#include "debug/link/link.h"

struct gdb_visit {
    const char *host;
    const char *pid;
    const char *slurm_job;    /* in which the host can be reached; or NULL */
    const char *remote_shell; /* else this reaches it; NULL for ssh */
    char *const *gdb_words;   /* more for gdb, ending with NULL */
    bool has_terminal;
};

/* A vector that ends with NULL. If the plan, which may be NULL, goes through ssh, then so does the command.
 */
char **gdb_command(const struct gdb_visit *visit, const struct link_plan *plan, struct error *err);
