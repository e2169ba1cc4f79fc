/* The findings that the probes proved by themselves: one for each kind and guilty line, whatever the ranks.
 */
#include "model/mpi/violations.h"

#include "analysis/checks.h"
#include "analysis/places.h"
#include "base/containers.h"
#include "base/text.h"

static const enum finding_id FINDING_OF_KIND[VIOLATION_KINDS] = {
    [VIOLATION_INVALID_ARGUMENT] = FINDING_INVALID_ARGUMENT,
    [VIOLATION_TYPE_MISMATCH] = FINDING_TYPE_MISMATCH,
    [VIOLATION_TRUNCATION] = FINDING_TRUNCATION,
    [VIOLATION_REQUEST_MISUSE] = FINDING_REQUEST_MISUSE,
    [VIOLATION_BUFFER_OVERLAP] = FINDING_BUFFER_OVERLAP,
    [VIOLATION_BUFFER_OVERRUN] = FINDING_BUFFER_OVERRUN,
    [VIOLATION_BUFFER_MODIFIED] = FINDING_BUFFER_MODIFIED,
    [VIOLATION_THREAD_LEVEL] = FINDING_THREAD_LEVEL,
    [VIOLATION_RMA_SYNC] = FINDING_RMA_SYNC,
    [VIOLATION_RMA_RACE] = FINDING_RMA_RACE,
    [VIOLATION_RESOURCE_LEAK] = FINDING_RESOURCE_LEAK,
    [VIOLATION_COLLECTIVE_MISMATCH] = FINDING_COLLECTIVE_MISMATCH,
};

struct reported {
    enum violation_kind kind;
    const struct site *site;
    size_t finding;
    const struct violation *first;
};

/* NULL for an empty line. */
static const char *line_of(struct case_file *file, const struct violation *violation, size_t index)
{
    const char *start = violation->text;
    for (; index > 0 && *start; index--) {
        start += strcspn(start, "\n");
        start += *start == '\n';
    }
    int length = (int)strcspn(start, "\n");
    return length ? phrase_keep(file, text_printable(phrase(file, "%.*s", length, start))) : NULL;
}

static struct reported start_finding(struct case_file *file, const struct violation *violation,
                                     const struct site *site)
{
    struct finding *finding = diagnosis_add_finding(file->diagnosis, FINDING_OF_KIND[violation->kind]);
    const char *message = line_of(file, violation, VIOLATION_LINE_MESSAGE);
    const char *detail = line_of(file, violation, VIOLATION_LINE_DETAIL);
    const char *fix = line_of(file, violation, VIOLATION_LINE_FIX);
    if (violation->is_aliasing)
        arrput(file->aliasings, arrlenu(file->diagnosis->findings) - 1);
    finding->count = 0;
    finding->message = text_copy(message ? message : FINDING_KINDS[FINDING_OF_KIND[violation->kind]].summary);
    finding->fix = text_copy(fix ? fix : "see `parlens explain`.");
    if (detail)
        sentences_add(&finding->notes, "%s", detail);
    return (struct reported){violation->kind, site, arrlenu(file->diagnosis->findings) - 1, violation};
}

/* Two lines that use one bad handle have one cause. */
static bool blame_one_handle(struct case_file *file, const struct violation *first,
                             const struct violation *second)
{
    const struct site *origin = site_of_mark(file->run, first->marks[1]);
    const struct site *other = site_of_mark(file->run, second->marks[1]);
    return first->kind == VIOLATION_INVALID_ARGUMENT && origin && other && same_place(file, origin, other) &&
           text_equal(line_of(file, first, VIOLATION_LINE_FIX), line_of(file, second, VIOLATION_LINE_FIX));
}

/* Two buffers that start at one address on some ranks may only overlap on others. */
static bool blame_one_alias(struct case_file *file, const struct violation *invalid,
                            const struct violation *overlap)
{
    return invalid->kind == VIOLATION_INVALID_ARGUMENT && overlap->kind == VIOLATION_BUFFER_OVERLAP &&
           same_place(file, site_of_mark(file->run, invalid->marks[0]),
                      site_of_mark(file->run, overlap->marks[0])) &&
           text_equal(line_of(file, invalid, VIOLATION_LINE_FIX), line_of(file, overlap, VIOLATION_LINE_FIX));
}

/* One missing wait loses the requests of several lines. Only a lost request is blamed on the line that made
 * it, which has a note then. */
static bool are_lost_together(struct case_file *file, const struct violation *first,
                              const struct violation *second)
{
    const char *note = line_of(file, first, VIOLATION_LINE_PLACES);
    if (first->kind != VIOLATION_REQUEST_MISUSE || !note ||
        !text_equal(note, line_of(file, second, VIOLATION_LINE_PLACES)))
        return false;
    const struct location *one = place_of(file, site_of_mark(file->run, first->marks[0]));
    const struct location *other = place_of(file, site_of_mark(file->run, second->marks[0]));
    return one->place.function && text_equal(one->place.function, other->place.function) &&
           text_equal(one->place.file, other->place.file);
}

static void report(struct case_file *file, struct reported **reported, const struct violation *violation,
                   int rank)
{
    const struct site *site = site_of_mark(file->run, violation->marks[0]);
    const struct reported *found = NULL;
    FOR_EACH (known, *reported) {
        if (known->kind == violation->kind &&
            (same_place(file, known->site, site) || blame_one_handle(file, known->first, violation) ||
             are_lost_together(file, known->first, violation)))
            found = known;
        if (blame_one_alias(file, known->first, violation))
            found = known;
        if (blame_one_alias(file, violation, known->first)) {
            char **id = &file->diagnosis->findings[known->finding].id;
            free(*id);
            *id = text_copy(FINDING_KINDS[FINDING_INVALID_ARGUMENT].id);
            found = known;
        }
    }
    if (!found) {
        arrput(*reported, start_finding(file, violation, site));
        found = &arrlast(*reported);
    }
    struct finding *finding = &file->diagnosis->findings[found->finding];
    finding->count += violation->count;
    for (size_t i = 0; i < MAX_VIOLATION_PLACES; i++) {
        const struct site *place = site_of_mark(file->run, violation->marks[i]);
        if (i == 0 || (place && same_place(file, place, site_of_mark(file->run, found->first->marks[i]))))
            locations_add(file, &finding->locations, place, rank,
                          line_of(file, found->first, VIOLATION_LINE_PLACES + i));
    }
}

/* A faulty call that never returned is what stopped the job. */
static void report_open_calls(struct case_file *file, struct reported **reported,
                              const struct mpi_process *process)
{
    FOR_EACH (thread, process->threads) {
        for (unsigned depth = 0; depth < (*thread)->depth; depth++) {
            const struct open_call *call = &(*thread)->calls[depth];
            if (call->has_failed)
                continue;
            bool may_be_excused =
                file->calls_may_return && !process->abort.site && !process->process->fault.number;
            FOR_EACH (violation, may_be_excused ? NULL : call->violations)
                report(file, reported, violation, process->rank);
            if (call->violations ||
                (call->is_faulty && (process->abort.site || process->process->fault.number)))
                case_explain(file, process->job);
        }
    }
}

static bool share_a_place(struct case_file *file, const struct violation *first,
                          const struct violation *second)
{
    const struct site *site = site_of_mark(file->run, second->marks[0]);
    for (size_t i = 0; site && i < MAX_VIOLATION_PLACES; i++) {
        const struct site *other = site_of_mark(file->run, first->marks[i]);
        if (other && same_place(file, site, other))
            return true;
    }
    return false;
}

/* A lost request, or too large a count, makes a buffer seem to be in use or to have changed. */
static bool is_consequence(struct case_file *file, const struct mpi_process *process,
                           const struct violation *violation)
{
    if (violation->kind != VIOLATION_BUFFER_OVERLAP && violation->kind != VIOLATION_BUFFER_MODIFIED)
        return false;
    FOR_EACH (other, process->violations) {
        bool is_cause = other->kind == VIOLATION_REQUEST_MISUSE || other->kind == VIOLATION_BUFFER_OVERRUN ||
                        other->kind == VIOLATION_INVALID_ARGUMENT;
        if (is_cause && share_a_place(file, violation, other))
            return true;
    }
    return false;
}

static void report_job(struct case_file *file, const struct job *job, bool wants_leaks)
{
    struct reported *reported = NULL;
    FOR_EACH (each, file->mpi->processes) {
        const struct mpi_process *process = *each;
        if (process->job != job)
            continue;
        FOR_EACH (violation, process->violations) {
            if ((violation->kind == VIOLATION_RESOURCE_LEAK) == wants_leaks &&
                !is_consequence(file, process, violation))
                report(file, &reported, violation, process->rank);
        }
        if (!wants_leaks)
            report_open_calls(file, &reported, process);
    }
    arrfree(reported);
}

void check_violations(struct case_file *file)
{
    report_job(file, NULL, false);
    FOR_EACH (job, file->mpi->jobs) {
        if (!case_is_explained(file, *job))
            report_job(file, *job, false);
    }
}

void check_leaks(struct case_file *file)
{
    FOR_EACH (job, file->mpi->jobs) {
        if (!case_is_explained(file, *job))
            report_job(file, *job, true);
    }
}
