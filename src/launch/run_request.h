/* What `parlens run` asks of the launch layer. */
#pragma once

#include "analysis/policy.h"
#include "base/mpi_family.h"
#include "tree/terms.h"

struct root_companion;

struct run_request {
    char *const *command;            /* ends with NULL */
    const char *source;              /* the file of which the command's program was built, or NULL */
    const struct diagnosis *lint;    /* of that file, before the policy; may be NULL */
    int ranks;                       /* 0 to run the command as it is */
    const struct mpi_family *family; /* NULL to find out */
    const char *folder;
    uint64_t timeout_ms; /* 0 for none */
    uint64_t stall_ms;
    enum transport_choice transport;
    int fan_out;
    uint64_t max_size; /* of the run directory, in bytes; 0 for none */
    bool holds_on_deadlock;
    bool is_thorough; /* check the whole history, however long that takes */
    struct policy policy;
    const struct root_companion *companion; /* or NULL */

    /* These apply the policy to the diagnosis, and print it. They may be called in another process than the
     * one that made the request. */
    void (*show_stalls)(const struct run_request *request, struct diagnosis *stalls);
    void (*show_verdict)(const struct run_request *request, struct diagnosis *diagnosis);
    bool uses_color;
};

/* Runs the job to its end, and returns the exit status of `parlens run`. */
int run_job(const struct run_request *request);

/* Starts nothing, but stores and shows what lint found, as the verdict of a run. Never returns 0. */
int refuse_job(const struct run_request *request, struct diagnosis *lint);
