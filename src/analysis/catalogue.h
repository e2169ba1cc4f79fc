/* Every kind of finding, with what `parlens explain` says of it. Ids are public: add one, never rename one.
 */
#pragma once

enum finding_id {
    FINDING_DEADLOCK,
    FINDING_COLLECTIVE_MISMATCH,
    FINDING_UNMATCHED_MESSAGE,
    FINDING_LIFECYCLE,
    FINDING_CRASH,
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
};

extern const struct finding_kind FINDING_KINDS[FINDING_ID_COUNT];
