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
    FINDING_MESSAGE_RACE,
    FINDING_RESOURCE_LEAK,
    FINDING_STALL,
    FINDING_ID_COUNT
};

#define SEVERITY_ERROR "error"
#define SEVERITY_WARNING "warning"

struct finding_kind {
    const char *id;
    const char *severity;
    const char *summary;
    const char *meaning;
    const char *example;
    const char *remedy;
    const char *limits; /* what the check cannot see, or NULL */
};

extern const struct finding_kind FINDING_KINDS[FINDING_ID_COUNT];
