/* One process's part of a run, from start to end. Tests have several in one process. */
#pragma once

#include "flow/runtime.h"

struct runtime_setup {
    const struct parlens_flow_program *program;
    unsigned threads;
    uint64_t graph_limit;
    struct transport *transport;    /* NULL for a lone process */
    const struct task_probe *probe; /* NULL if it is not recorded */
    const struct flow_guide *guide; /* or NULL */
    bool stays_after_hang;          /* for ever, so that it can be looked at */
};

struct runtime *runtime_create(const struct runtime_setup *setup);
void runtime_destroy(struct runtime *runtime);

/* The calling thread works too. When it returns, the evidence is written and the transport is idle. */
enum task_ending runtime_run(struct runtime *runtime, const struct parlens_flow_task *first);
