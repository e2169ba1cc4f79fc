/* A command of the debugger is one file in debug/commands, and one row in commands/commands.def. It runs at
 * the root. If the operations of the guests and the folding of equal items do not serve it, it brings its own
 * question: the answer that each node gives, and the reduction. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "debug/hub/question.h"

struct session;

/* As bits. */
enum job_state {
    JOB_NOT_STARTED = 1, /* all ranks wait at their beginning */
    JOB_RUNNING = 2,
    JOB_PAUSED = 4,
    JOB_ENDED = 8,
    JOB_LIVE = JOB_NOT_STARTED | JOB_RUNNING | JOB_PAUSED,
    JOB_ANY_STATE = JOB_LIVE | JOB_ENDED
};

enum job_model {
    FOR_MPI = 1,
    FOR_DATAFLOW = 2,
    FOR_ANY_MODEL = FOR_MPI | FOR_DATAFLOW
};

struct invocation {
    struct session *session;
    const struct debug_command *command;
    const char *words;      /* after the command's name, trimmed, without `on RANKS`, and not expanded */
    const json_t *ranks;    /* from `on RANKS`, or NULL */
    char *text;             /* the reply: whole lines, added by text_append() */
    json_t *data;           /* and an object, for tools */
    bool runs_on;           /* the job has been set going, so a "stopped" or an "exited" event will follow */
    bool is_in_wrong_state; /* that is why the command has failed */
};

struct debug_command {
    const char *name;    /* of one or two words, as "break list"; the longest that fits is taken */
    const char *synonym; /* for the first word, or NULL */
    const char *usage;   /* what follows the name */
    const char *summary;
    const char *details; /* for `help NAME`, with examples */
    unsigned states;     /* in any other it is refused, and so for another model */
    unsigned models;     /* two commands may share a name if their models differ */
    int (*run)(struct invocation *invocation, struct error *err);
    const struct question *question; /* or NULL */
    const char *family;              /* of the points that it lists or removes */
};

struct command_set {
    const struct debug_command *const *commands; /* ends with NULL */
    question_finder *find_question;
};
