/* The live state of processes that run tasks: who they are, their program, and what each worker runs now.
 *
 * The replay shares the program's cores, so it decodes no entry, and only sets aside the notes that a bad
 * ending brings. evidence.h reads those. */
#pragma once

#include "log/task_events.h"
#include "model/common_notes.h"

enum {
    MAX_TASK_RANKS = 1 << 20,
    MAX_STATEMENTS = 1 << 22, /* and as many declarations */
    NO_STATEMENT = -1
};

/* A kind of fragment. All zeros if the log has not defined it. */
struct statement {
    const char *name;
    const char *counter_name;
    const struct site *site;
    enum task_role role;
    bool foresees; /* after a hang its fragments tell what they might have written */
};

struct declaration {
    const char *name;
    const struct site *site;
    unsigned hidden_indices;
};

struct worker {
    struct stream *stream;
    int statement; /* of its latest entry, or NO_STATEMENT */
    bool is_running;
    uint8_t *entry; /* a vector: the bytes of its latest entry */
    uint8_t *notes; /* a vector: the notes that were set aside, as they were logged */
};

struct task_rank {
    struct process *process;
    int rank;
    int ranks;                    /* 0 until a worker has said so */
    struct worker **workers;      /* vectors */
    struct statement *statements; /* by id */
    struct declaration *declarations;
    bool has_ended; /* the runtime has written its last note */
    enum task_ending ending;
};

struct task_model {
    struct run *run;
    struct task_rank **ranks; /* a vector, in order of appearance */
};

struct task_model *task_model_create(struct run *run);
void task_model_destroy(struct task_model *model);

/* Finds or adds. */
struct worker *task_worker_of(struct task_model *model, struct stream *stream);

/* Replays records of a worker's stream until the input ends or a step other than STEP_GO_ON comes. */
enum replay_step tasks_replay(struct task_model *model, struct stream *stream, struct cursor *in);

/* Whether the last look found it long inside one fragment, so that a stack taken then is that fragment's. */
bool worker_dwells(const struct worker *worker);

/* Whether its process ended while the run was still going. */
bool task_rank_is_lost(const struct task_rank *rank);
