/* How a task runtime gets its streams. It looks TASK_ATTACH_NAME up, which only the preloaded library has. */
#pragma once

#include "log/ring_writer.h"

struct gate;

struct task_probe {
    /* The calling thread's ring, until it ends. NULL if it cannot have one. */
    struct ring_writer *(*open_thread)(void);
    /* `describe` is called on a thread that faults or calls exit(), before that is recorded, and returns
     * the number of entries in its stream. Call this after other libraries have installed their handlers. */
    void (*watch_faults)(uint64_t (*describe)(void));
    /* As probe/recorder/debugger.h describes them. */
    bool (*is_debugger_called_for)(void);
    bool (*admit_debugger)(struct gate *gate);
};

/* Returns NULL if the process is not recorded. */
typedef const struct task_probe *task_attach_function(void);
#define TASK_ATTACH_NAME "parlens_attach_tasks"

/* What the preloaded library calls, in the probe that it has opened. The folder's name outlives the call. */
typedef const struct task_probe *task_probe_start_function(const char *ring_folder);
#define TASK_PROBE_START_NAME "parlens_task_probe_start"

/* A process that has this symbol gets the probe for tasks, and none for MPI, which is only its transport. */
#define TASK_RUNTIME_SYMBOL "parlens_flow_run"
