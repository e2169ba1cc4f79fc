/* Buffers whose variable has another type than the datatype says, or is too small for the count. */
#include "analysis/checks.h"
#include "analysis/correctness/variables/buffer_words.h"
#include "analysis/correctness/variables/symptoms.h"
#include "analysis/places.h"
#include "base/containers.h"
#include "base/text.h"

struct fault {
    const struct sighting *sighting;
    const struct mpi_process **processes; /* a vector */
    struct buffer_verdict verdict;
};

struct reported {
    const struct fault *first;
    const struct job *job;
    size_t finding;
    bool has_misplaced; /* any of its faults, and not just the first */
};

static bool same_variable(const struct variable *first, const struct variable *second)
{
    return first && second && first->line == second->line && text_equal(first->name, second->name) &&
           text_equal(first->file, second->file);
}

static bool same_cause(struct case_file *file, const struct fault *first, const struct fault *second)
{
    const struct sighting_setting *one = &first->sighting->setting;
    const struct sighting_setting *other = &second->sighting->setting;
    const struct variable *variable = first->verdict.variable;
    if (one->site == other->site)
        return true;
    if (!variable || !second->verdict.variable)
        return same_place(file, one->site, other->site);
    return same_variable(variable, second->verdict.variable) &&
           (same_place(file, one->site, other->site) ||
            (first->verdict.is_mismatch == second->verdict.is_mismatch &&
             one->datatype->name == other->datatype->name &&
             same_place(file, one->datatype->made_at, other->datatype->made_at)));
}

static bool is_inside_call(const struct mpi_process *process, const struct site *site)
{
    FOR_EACH (thread, process->threads) {
        const struct open_call *call = mpi_thread_call(*thread);
        if (call && call->operation.site == site)
            return true;
    }
    return false;
}

static bool is_misplaced(const struct buffer_verdict *verdict)
{
    const struct disagreement *found = &verdict->disagreement;
    return verdict->is_overrun || found->element->size != found->scalar->size ||
           found->offset != found->scalar_offset;
}

static bool ended_in_truncation(const struct job *job)
{
    for (int rank = 0; job && rank < job->size; rank++) {
        const struct mpi_process *peer = job->processes[rank];
        if (peer && peer->abort.names_violation && peer->abort.violation == VIOLATION_TRUNCATION)
            return true;
    }
    return false;
}

/* A wrong size stops the call itself; and memory that was overwritten, anything later. */
static bool has_ended_process(const struct fault *fault, const struct mpi_process *process)
{
    const struct sighting_setting *setting = &fault->sighting->setting;
    bool has_overwritten = fault->verdict.is_overrun && setting->purpose != PURPOSE_SEND;
    return (process->process->fault.number || process->abort.error) &&
           (has_overwritten || is_inside_call(process, setting->site));
}

static struct reported *report_for(struct case_file *file, struct reported **reported,
                                   const struct fault *fault, const struct job *job)
{
    FOR_EACH (known, *reported) {
        if (known->job == job && same_cause(file, known->first, fault))
            return known;
    }
    arrput(*reported, ((struct reported){fault, job, arrlenu(file->diagnosis->findings), false}));
    struct finding *finding = diagnosis_add_finding(
        file->diagnosis, fault->verdict.is_mismatch ? FINDING_TYPE_MISMATCH : FINDING_BUFFER_OVERRUN);
    describe_buffer_verdict(file, finding, fault->sighting, &fault->verdict);
    finding->count = 0;
    return &arrlast(*reported);
}

static void report(struct case_file *file, struct reported **reported, const struct fault *fault)
{
    const struct sighting_setting *setting = &fault->sighting->setting;
    FOR_EACH (each, fault->processes) {
        const struct mpi_process *process = *each;
        struct reported *known = report_for(file, reported, fault, process->job);
        struct finding *finding = &file->diagnosis->findings[known->finding];
        known->has_misplaced |= is_misplaced(&fault->verdict);
        finding->count++;
        locations_add(file, &finding->locations, setting->site, process->rank, NULL);
        if (setting->datatype->made_at)
            locations_add(file, &finding->locations, setting->datatype->made_at, process->rank,
                          "the datatype is made here");
        if (setting->allocated_at && site_is_in_program(file, setting->allocated_at) &&
            place_of(file, setting->allocated_at)->place.file)
            locations_add(file, &finding->locations, setting->allocated_at, process->rank,
                          "the buffer is allocated here");
        if (fault->verdict.is_overrun && setting->purpose != PURPOSE_SEND)
            hmput(file->overwritten, process->process, true);
        if (is_misplaced(&fault->verdict) && has_ended_process(fault, process))
            case_explain(file, process->job);
    }
}

static void admit_unjudged(struct case_file *file, const struct fault *unjudged)
{
    if (!unjudged)
        return;
    bool has_others = false;
    FOR_EACH (other, unjudged)
        has_others |= !same_place(file, other->sighting->setting.site, unjudged->sighting->setting.site);
    sentences_add(
        &file->diagnosis->gaps,
        "the buffer of the call %s%s was not checked against the variable '%s', which may not suit it: "
        "the source file is missing, or has changed since the program was built",
        phrase_place(file, unjudged->sighting->setting.site), has_others ? ", like others," : "",
        unjudged->verdict.unjudged->name);
}

void check_buffer_types(struct case_file *file)
{
    const struct buffer_notes *notes = file->mpi->buffer_notes;
    struct fault *faults = NULL;
    struct fault *unjudged = NULL;
    for (ptrdiff_t i = 0; notes && i < hmlen(notes->sightings); i++) {
        const struct sighting *sighting = &notes->sightings[i].key;
        struct fault fault = {sighting, notes->sightings[i].value,
                              buffer_verdict_of(file->sources, sighting)};
        if (fault.verdict.is_mismatch || fault.verdict.is_overrun)
            arrput(faults, fault);
        else if (fault.verdict.unjudged)
            arrput(unjudged, fault);
    }
    admit_unjudged(file, unjudged);
    arrfree(unjudged);
    /* A wrong type is the cause of the overrun that comes with it. */
    struct reported *reported = NULL;
    FOR_EACH (fault, faults) {
        if (fault->verdict.is_mismatch)
            report(file, &reported, fault);
    }
    FOR_EACH (fault, faults) {
        if (!fault->verdict.is_mismatch)
            report(file, &reported, fault);
    }
    struct buffer_cause *causes = NULL;
    FOR_EACH (each, reported) {
        arrput(causes, ((struct buffer_cause){each->finding, is_misplaced(&each->first->verdict)}));
        if (each->has_misplaced && ended_in_truncation(each->job))
            case_explain(file, each->job);
    }
    absorb_symptoms(file, causes);
    arrfree(causes);
    arrfree(reported);
    arrfree(faults);
}
