/* The RULEs of guest/protocol.h, in a form that threads read without a lock. Once made, a rule and a set of
 * rules change only in their atomic fields. */
#pragma once

#include <jansson.h>

#include "debug/guest/condition.h"
#include "debug/guest/fitting.h"

enum rule_action {
    ACTION_STOP,
    ACTION_TELL,
    ACTION_HOLD,
    ACTION_DROP,
    ACTION_MARK,
    ACTION_COUNT
};

/* What the versions of a rule share. */
struct tally {
    _Atomic uint64_t fired;
    _Atomic uint64_t left_out; /* events that the agent has not been told of yet */
    _Atomic bool has_told_trouble;
};

struct rule {
    int64_t id;
    enum rule_action action;
    bool is_about_data;
    unsigned events; /* a bit for each gate_event_code */
    uint32_t under;
    uint32_t outside;
    struct sieve *sieve;
    struct sieve **exceptions;   /* a vector */
    struct condition *condition; /* or NULL */
    uint64_t limit;
    uint32_t sets;
    uint32_t clears;
    bool lists_children;
    bool wants_detail;
    size_t value_bytes; /* how many of a datum it tells */
    struct tally *tally;
    json_t *source;
};

struct rule_set {
    const struct rule **all; /* vectors, in the order given, but with the mark rules first */
    const struct rule **by_event[GATE_EVENT_CODES];
    uint32_t set_marks; /* the bits that some rule sets */
    bool lists_children;
    unsigned listing_era; /* the same in successive sets that list children */
    const struct rule_set *previous;
};

enum {
    MOST_RULES = 10000
};

/* Takes over the previous set's rules that are unchanged, and returns that set itself if all are. For each
 * rule that is malformed, it adds a "trouble" event to the array. */
const struct rule_set *rule_set_create(const struct gate *gate, const json_t *rules,
                                       const struct rule_set *previous, json_t *troubles);

const struct rule *rule_set_find(const struct rule_set *set, int64_t id);
uint8_t rule_set_interests(const struct rule_set *set, bool is_about_data, unsigned kind);

const char *event_name(enum gate_event_code code);
json_t *trouble_event(int64_t rule, const char *words);

static inline bool rule_fits_marks(const struct rule *rule, uint32_t marks)
{
    return (!rule->under || rule->under & marks) && !(rule->outside & marks);
}

/* These leave out the condition. They return the name or the label by which the subject fits, or NULL. */
static inline const struct gate_name *
rule_fit_computation(const struct rule *rule, const struct gate_computation *computation, uint32_t marks)
{
    if (!rule_fits_marks(rule, marks))
        return NULL;
    const struct gate_name *name = sieve_fit_computation(rule->sieve, computation);
    for (ptrdiff_t i = 0; name && i < arrlen(rule->exceptions); i++) {
        if (sieve_fit_computation(rule->exceptions[i], computation))
            return NULL;
    }
    return name;
}

static inline const struct gate_name *rule_fit_datum(const struct rule *rule, const struct gate_datum *datum,
                                                     uint32_t marks)
{
    if (!datum || !rule_fits_marks(rule, marks) || !sieve_fits_datum(rule->sieve, datum))
        return NULL;
    FOR_EACH (exception, rule->exceptions) {
        if (sieve_fits_datum(*exception, datum))
            return NULL;
    }
    return &datum->name;
}

static inline uint32_t marks_of(const struct gate_computation *computation)
{
    return computation && computation->marks ? *computation->marks : 0;
}
