/* `parlens run`, started by a client. A zeroed one stands for none. */
#pragma once

#include "debug/link/child.h"
#include "debug/link/link.h"
#include "debug/link/output_pipe.h"

struct launched_job {
    struct child process;
    struct output_pipe outputs[2];
    int lifeline; /* to the keeper */
};

int launched_job_start(struct launched_job *job, const struct link_plan *plan, const char *contact_path,
                       struct error *err);

/* The job goes on. */
void launched_job_leave(struct launched_job *job);
