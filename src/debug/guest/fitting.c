#include "debug/guest/fitting.h"

#include <sys/stat.h>

#include "base/text.h"
#include "debug/guest/operation.h"
#include "debug/guest/sites.h"

enum {
    REMEMBERED_SITES = 1021,
    ADDRESS_BITS = 48
};

/* A word that is no MPI function's names the caller. */
static uint8_t ways_to_fit_call(const struct pattern *pattern, const struct gate_kind *kind)
{
    if (!pattern->word)
        return FITS_BY_SITE;
    struct pattern anywhere = *pattern;
    anywhere.sub = NULL;
    if (pattern_fits_word(&anywhere, kind->name, NULL))
        return pattern->sub ? FITS_BY_SITE : FITS_BY_NAME;
    return pattern->sub || text_starts_with(pattern->word, "MPI_") ? 0 : FITS_BY_SITE;
}

static uint8_t ways_to_fit(const struct pattern *pattern, const struct gate_kind *kind)
{
    if (!pattern)
        return FITS_BY_NAME;
    if (kind->role == GATE_ROLE_MPI)
        return ways_to_fit_call(pattern, kind);
    bool by_name = pattern_fits_word(pattern, kind->name, &kind->source);
    bool by_label = pattern->word && kind->label && pattern_fits_word(pattern, kind->label, &kind->source);
    return (by_name ? FITS_BY_NAME : 0) | (by_label ? FITS_BY_LABEL : 0);
}

/* "swap" for "grid::Halo<std::byte>::swap<int>". The caller frees it. */
static char *plain_name(const char *function)
{
    const char *start = function;
    int depth = 0;
    for (const char *letter = function; *letter; letter++) {
        depth += (*letter == '<') - (*letter == '>');
        if (*letter == ':' && depth == 0)
            start = letter + 1;
    }
    return text_format("%.*s", (int)strcspn(start, "<["), start);
}

bool pattern_fits_function(const struct pattern *pattern, const char *function)
{
    if (!function)
        return false;
    char *name = plain_name(function);
    bool fits = pattern_fits_word(pattern, name, NULL);
    free(name);
    return fits;
}

/* An editor may know the source by another path than the compiler did, as through a symbolic link. */
static bool is_same_line(const struct pattern *pattern, const struct gate_source *source)
{
    struct stat named;
    struct stat compiled;
    return pattern->file && pattern->line == source->line && stat(pattern->file, &named) == 0 &&
           stat(source->file, &compiled) == 0 && named.st_dev == compiled.st_dev &&
           named.st_ino == compiled.st_ino;
}

static bool fits_site(const struct pattern *pattern, const struct gate_computation *computation)
{
    if (!computation->site)
        return false;
    struct gate_source source = site_source(computation->site, computation->name.word);
    if (!pattern->word)
        return source.file && (pattern_fits_word(pattern, "", &source) || is_same_line(pattern, &source));
    struct pattern caller = {.word = pattern->sub ? pattern->sub : pattern->word};
    return pattern_fits_function(&caller, source.function);
}

struct sieve *sieve_create(const struct gate *gate, struct pattern *pattern, bool is_for_data)
{
    const struct gate_kind *kinds = is_for_data ? gate->data_kinds : gate->kinds;
    size_t kind_count = is_for_data ? gate->data_kind_count : gate->kind_count;
    struct sieve *sieve = allocate(1, sizeof *sieve + kind_count);
    sieve->pattern = pattern;
    for (size_t i = 0; i < kind_count; i++) {
        sieve->ways[i] = ways_to_fit(pattern, &kinds[i]);
        if (is_for_data)
            sieve->ways[i] &= FITS_BY_NAME;
        if (sieve->ways[i] & FITS_BY_SITE && !sieve->verdicts)
            sieve->verdicts = allocate(REMEMBERED_SITES, sizeof *sieve->verdicts);
    }
    return sieve;
}

void sieve_destroy(struct sieve *sieve)
{
    if (!sieve)
        return;
    pattern_destroy(sieve->pattern);
    free((void *)sieve->verdicts);
    free(sieve);
}

/* A verdict is the site and the kind, moved up to make room for one bit. */
bool sieve_fits_site(const struct sieve *sieve, const struct gate_computation *computation)
{
    uintptr_t key = computation->site | (uintptr_t)computation->kind << ADDRESS_BITS;
    _Atomic uintptr_t *slot = &sieve->verdicts[key % REMEMBERED_SITES];
    uintptr_t verdict = atomic_load_explicit(slot, memory_order_relaxed);
    if (verdict >> 1 != key) {
        verdict = key << 1 | fits_site(sieve->pattern, computation);
        atomic_store_explicit(slot, verdict, memory_order_relaxed);
    }
    return verdict & 1;
}

bool computation_fits(struct guest *guest, const struct pattern *pattern,
                      const struct gate_computation *computation)
{
    if (!pattern)
        return true;
    unsigned ways = ways_to_fit(pattern, &guest_gate(guest)->kinds[computation->kind]);
    return (ways & FITS_BY_NAME && pattern_fits_indices(pattern, &computation->name)) ||
           (ways & FITS_BY_LABEL && pattern_fits_indices(pattern, &computation->label)) ||
           (ways & FITS_BY_SITE && fits_site(pattern, computation));
}

bool datum_fits(const struct guest *guest, const struct pattern *pattern, const struct gate_datum *datum)
{
    return fits_datum_of_kind(pattern, datum) &&
           ways_to_fit(pattern, &guest_gate(guest)->data_kinds[datum->kind]) & FITS_BY_NAME;
}

static bool *kinds_fitting(const struct pattern *pattern, const struct gate_kind *kinds, size_t count)
{
    bool *fitting = allocate(count, sizeof *fitting);
    for (size_t i = 0; i < count; i++)
        fitting[i] = ways_to_fit(pattern, &kinds[i]) != 0;
    return fitting;
}

bool *computation_kinds_fitting(const struct guest *guest, const struct pattern *pattern)
{
    const struct gate *gate = guest_gate(guest);
    return kinds_fitting(pattern, gate->kinds, gate->kind_count);
}

bool *data_kinds_fitting(const struct guest *guest, const struct pattern *pattern)
{
    const struct gate *gate = guest_gate(guest);
    return kinds_fitting(pattern, gate->data_kinds, gate->data_kind_count);
}
