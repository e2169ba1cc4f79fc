/* Whether a pattern fits a computation or a datum. A sieve is a pattern whose words have been compared with
 * each kind beforehand, so that only indices are left to compare. Any thread may use one. */
#pragma once

#include "debug/language/pattern.h"
#include "gate/gate.h"

/* As bits. */
enum fitting_way {
    FITS_BY_NAME = 1,
    FITS_BY_LABEL = 2,
    FITS_BY_SITE = 4 /* it depends on the line or the function from which it was called */
};

struct sieve {
    struct pattern *pattern;     /* NULL fits everything */
    _Atomic uintptr_t *verdicts; /* on the latest sites; NULL if no kind fits that way */
    uint8_t ways[];              /* by kind */
};

/* Takes the pattern. */
struct sieve *sieve_create(const struct gate *gate, struct pattern *pattern, bool is_for_data);
void sieve_destroy(struct sieve *sieve);

/* Whether a pattern without a sub names a function of the program, with or without its class or module. */
bool pattern_fits_function(const struct pattern *pattern, const char *function);

bool sieve_fits_site(const struct sieve *sieve, const struct gate_computation *computation);

/* The name or the label by which it fits, or NULL. */
static inline const struct gate_name *sieve_fit_computation(const struct sieve *sieve,
                                                            const struct gate_computation *computation)
{
    unsigned ways = sieve->ways[computation->kind];
    if (ways & FITS_BY_NAME && (!sieve->pattern || pattern_fits_indices(sieve->pattern, &computation->name)))
        return &computation->name;
    if (ways & FITS_BY_LABEL && pattern_fits_indices(sieve->pattern, &computation->label))
        return &computation->label;
    return ways & FITS_BY_SITE && sieve_fits_site(sieve, computation) ? &computation->name : NULL;
}

static inline bool fits_datum_of_kind(const struct pattern *pattern, const struct gate_datum *datum)
{
    return !pattern || (pattern_fits_indices(pattern, &datum->name) &&
                        (!pattern->has_instance || pattern->instance == datum->instance));
}

static inline bool sieve_fits_datum(const struct sieve *sieve, const struct gate_datum *datum)
{
    return sieve->ways[datum->kind] && fits_datum_of_kind(sieve->pattern, datum);
}
