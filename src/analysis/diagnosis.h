/* The result of analysing a run. Every report is a view of it. It owns its strings, which are printable
 * UTF-8, and its lists, which are vectors. A string is NULL where nothing is known. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "analysis/catalogue.h"

#define OUTCOME_FINISHED "finished"
#define OUTCOME_DEADLOCK "deadlock"
#define OUTCOME_CRASHED "crashed"
#define OUTCOME_ABORTED "aborted"
#define OUTCOME_TIMEOUT "timeout"
#define OUTCOME_KILLED "killed"

enum {
    NO_EXIT_STATUS = -1
};

struct frame {
    char *function;
    char *file;
    int line; /* 0 if unknown */
    char *module;
};

struct location {
    struct frame place;  /* the innermost frame that is the user's own */
    char *text;          /* its source line */
    char *call;          /* the MPI function called there */
    char *note;          /* what the ranks do there */
    int *ranks;          /* a rank set */
    struct frame *stack; /* innermost first, of the first rank that came here */
    bool is_past;        /* the ranks have gone on since; only for the check that builds the finding */
};

struct finding {
    char *id;
    char *severity;
    uint64_t count;
    int *ranks; /* the guiltiest first */
    char *message;
    char *fix;
    struct location *locations; /* those that take part in the cause, the guiltiest first */
    char **notes;
    struct location *victims;
};

struct diagnosis {
    char *outcome;
    int ranks;
    uint64_t calls;
    char **command;
    int exit_status; /* of the command, as a shell gives it; NO_EXIT_STATUS if it did not end by itself */
    struct finding *findings;
    struct location *standing; /* where every rank stood, if the run did not finish */
    char **gaps;
    char **hints;
};

struct diagnosis *diagnosis_create(void);
void diagnosis_destroy(struct diagnosis *diagnosis);

/* The result is valid until the next finding is added. */
struct finding *diagnosis_add_finding(struct diagnosis *diagnosis, enum finding_id id);
int diagnosis_count(const struct diagnosis *diagnosis, const char *severity);

/* Appends a sentence to a list, unless it is there already. */
void sentences_add(char ***sentences, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "at halo.c:41", or else "in exchange()", or else "in app". The caller frees it. */
char *frame_describe(const struct frame *frame);

struct frame frame_copy(const struct frame *frame);
void frame_free(struct frame *frame);
void location_free(struct location *location);
