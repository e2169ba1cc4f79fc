/* The checks of lint, and what they share. A new family is a file in checks/ and a row in lint.c. */
#pragma once

#include "analysis/diagnosis.h"
#include "lang/luna/lint/unfolding.h"

struct lint {
    const struct luna_program *program;
    const struct luna_uses *uses;
    const struct unfolding *unfolding;
    struct diagnosis *diagnosis;
    int counts[FINDING_ID_COUNT];
    const bool *is_reachable; /* by sub id: from main */

    /* So that one cause is one finding, a check leaves these for those after it. */
    bool *is_endless;   /* by statement id */
    bool *is_explained; /* by symbol id */
};

typedef void lint_check(struct lint *lint);

lint_check check_recursion;
lint_check check_conditions;
lint_check check_double_writes;
lint_check check_unset_reads;
lint_check check_unused_names;
lint_check check_definitions;
lint_check check_recommendations;

/* Every message of an endless recursion starts so. */
#define ENDLESS_RECURSION "endless recursion: "

/* False for the parts of an included library that this program never calls. */
bool lint_concerns(const struct lint *lint, const struct luna_sub *sub);

/* Whether the scope lies behind a call that is reported as endless. */
bool lint_is_past_endless(const struct lint *lint, uint32_t scope);

/* False once there are too many findings of the kind; a gap then says so. Ask before each finding. */
bool lint_has_room(struct lint *lint, enum finding_id id);

/* The result is valid until the next finding is added. */
struct finding *lint_report(struct lint *lint, enum finding_id id, bool is_proven, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void lint_advise(struct finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `sub` and `note` may be NULL. */
struct location *lint_locate(struct finding *finding, struct luna_position position,
                             const struct luna_sub *sub, const char *note);

/* With the counters of its loops, and the calls that lead to it. */
void lint_locate_access(const struct lint *lint, struct finding *finding, const struct access *access,
                        const char *note);

/* These are for messages, and the caller frees them. "ring.fa:14": */
char *lint_place_text(struct luna_position position);
/* The fragment by the name of its df, as in x[3][n]: */
char *lint_key_text(const struct lint *lint, struct key key);
