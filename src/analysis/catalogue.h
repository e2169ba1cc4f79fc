/* Every kind of finding, with what `parlens explain` says of it. Ids are public: add one, never rename one.
 */
#pragma once

enum finding_id {
    FINDING_DEADLOCK,
    FINDING_POTENTIAL_DEADLOCK,
    FINDING_LIVELOCK,
    FINDING_COLLECTIVE_MISMATCH,
    FINDING_TYPE_MISMATCH,
    FINDING_TRUNCATION,
    FINDING_UNMATCHED_MESSAGE,
    FINDING_INVALID_ARGUMENT,
    FINDING_REQUEST_MISUSE,
    FINDING_BUFFER_OVERLAP,
    FINDING_BUFFER_OVERRUN,
    FINDING_BUFFER_MODIFIED,
    FINDING_LIFECYCLE,
    FINDING_THREAD_LEVEL,
    FINDING_RMA_SYNC,
    FINDING_RMA_RACE,
    FINDING_CRASH,
    FINDING_UNSET_FRAGMENT,
    FINDING_DOUBLE_ASSIGNMENT,
    FINDING_USE_AFTER_DELETE,
    FINDING_ASSERTION,
    FINDING_MESSAGE_RACE,
    FINDING_RESOURCE_LEAK,
    FINDING_STALL,
    FINDING_RUNAWAY,
    FINDING_UNUSED_FRAGMENT,
    FINDING_INVALID_PROGRAM,
    FINDING_UNUSED_NAME,
    FINDING_HIDDEN_DEFINITION,
    FINDING_CONSTANT_CONDITION,
    FINDING_IGNORED_RECOMMENDATION,
    FINDING_ID_COUNT
};

#define SEVERITY_ERROR "error"
#define SEVERITY_WARNING "warning"
#define SEVERITY_ADVICE "advice"

/* What two findings of a kind must share to have one fingerprint. Never change it for a released kind. */
enum finding_identity {
    KNOWN_BY_ALL_LINES,
    KNOWN_BY_FIRST_LINE, /* there is one finding for each line; the other locations vary from run to run */
    KNOWN_BY_FUNCTIONS,  /* the line is wherever a sample fell */
};

/* Each line of the longer texts ends with a newline. */
struct finding_kind {
    const char *id;
    const char *severity;
    const char *summary;
    const char *meaning;
    const char *example;
    const char *remedy;
    const char *limits; /* what the check cannot see, or NULL */
    enum finding_identity identity;
};

extern const struct finding_kind FINDING_KINDS[FINDING_ID_COUNT];

/* NULL if there is none, as for a finding that a newer Parlens stored. */
const struct finding_kind *finding_kind_named(const char *id);
