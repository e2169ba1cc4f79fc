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
#define OUTCOME_NOT_RUN "not-run" /* only the program's text was checked */

enum {
    NO_EXIT_STATUS = -1,
    FINGERPRINT_DIGITS = 16
};

/* The mildest severity that fails a run. */
enum threshold {
    FAIL_ON_ERROR,
    FAIL_ON_WARNING,
    FAIL_ON_ADVICE,
    FAIL_ON_NOTHING,
    THRESHOLD_COUNT
};

extern const char *const THRESHOLD_NAMES[THRESHOLD_COUNT];

/* A rule of a suppression file, as it was written. */
struct rule_origin {
    char *file;
    int line;
    char *text;
};

struct frame {
    char *function;
    char *file;
    int line; /* 0 if unknown */
    char *module;
    char *context; /* of a fragment's statement: the counters of the loops around it, as in "t = 3, i = 7" */
};

struct location {
    struct frame place;  /* the innermost frame that is the user's own */
    char *text;          /* its source line */
    int column;          /* in the characters of that line, from 1; 0 if unknown */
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
    struct location *victims; /* ranks in a call, or fragments, which a note counts */

    /* Set by policy_apply(). */
    char fingerprint[FINGERPRINT_DIGITS + 1];
    struct rule_origin suppressed_by;
};

struct node_summary {
    char *host;
    char *transport;
    int *ranks; /* a rank set */
    bool is_lost;
    int64_t clock_offset_ns; /* what is added to its clock to get the root's */
    uint64_t clock_error_ns;
    bool clock_is_measured;
};

struct diagnosis {
    char *outcome;
    int ranks;
    uint64_t calls;
    uint64_t fragments; /* how many of the calls were runs of fragments */
    bool has_dataflow;
    char **command;
    int exit_status; /* of the command, as a shell gives it; NO_EXIT_STATUS if it did not end by itself */
    struct finding *findings;
    struct location *standing; /* where every rank stood, if the run did not finish */
    struct node_summary *nodes;
    char **gaps;
    char **hints;

    /* Set by policy_apply(). */
    enum threshold fail_on;
    struct finding *suppressed;
    struct rule_origin *unused_rules;
};

struct diagnosis *diagnosis_create(void);
void diagnosis_destroy(struct diagnosis *diagnosis);

/* The result is valid until the next finding is added. */
struct finding *diagnosis_add_finding(struct diagnosis *diagnosis, enum finding_id id);
int diagnosis_count(const struct diagnosis *diagnosis, const char *severity);

/* FAIL_ON_ERROR for NULL or an unknown name. */
enum threshold threshold_named(const char *name);

/* The first threshold that the finding reaches. */
enum threshold finding_level(const struct finding *finding);
bool finding_reaches(const struct finding *finding, enum threshold threshold);

/* Whether the run was ended from outside, so that no finding says why it did not finish. */
bool diagnosis_was_cut_short(const struct diagnosis *diagnosis);

bool diagnosis_is_of_a_run(const struct diagnosis *diagnosis);

/* Appends a sentence to a list, unless it is there already. */
void sentences_add(char ***sentences, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "at halo.c:41", or else "in exchange()", or else "in app". The caller frees it. */
char *frame_describe(const struct frame *frame);

struct frame frame_copy(const struct frame *frame);
void frame_free(struct frame *frame);
void location_free(struct location *location);
void finding_free(struct finding *finding);
struct rule_origin rule_origin_copy(const struct rule_origin *origin);
void rule_origin_free(struct rule_origin *origin);
