#include "analysis/correctness/variables/symptoms.h"

#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

static bool is(const struct finding *finding, enum finding_id id)
{
    return text_equal(finding->id, FINDING_KINDS[id].id);
}

static bool same_line(const struct location *first, const struct location *second)
{
    return first->place.line == second->place.line && text_equal(first->place.file, second->place.file) &&
           text_equal(first->place.function, second->place.function) && text_equal(first->call, second->call);
}

static struct location *location_like(const struct finding *finding, const struct location *wanted)
{
    FOR_EACH (location, finding->locations) {
        if (same_line(location, wanted))
            return location;
    }
    return NULL;
}

static bool share_a_rank(const struct location *first, const struct location *second)
{
    FOR_EACH (rank, first->ranks) {
        if (rank_set_has(second->ranks, *rank))
            return true;
    }
    return false;
}

/* A buffer that runs into the call's other one may put a rank's own block just there. */
static bool is_aliasing(const struct case_file *file, const struct finding *finding)
{
    FOR_EACH (index, file->aliasings) {
        if (&file->diagnosis->findings[*index] == finding)
            return true;
    }
    return false;
}

static bool is_symptom(const struct case_file *file, const struct finding *finding,
                       const struct finding *cause, bool is_misplaced)
{
    bool is_of_size = is(finding, FINDING_TRUNCATION) || is(finding, FINDING_BUFFER_OVERLAP) ||
                      is(finding, FINDING_BUFFER_MODIFIED) || is_aliasing(file, finding);
    if (!is(finding, FINDING_TYPE_MISMATCH) && !(is_of_size && is_misplaced))
        return false;
    /* The cause's calls are its locations without a note. */
    FOR_EACH (call, cause->locations) {
        FOR_EACH (location, call->note ? NULL : finding->locations) {
            if (same_line(call, location) && share_a_rank(call, location))
                return true;
        }
    }
    return false;
}

static void absorb(struct finding *cause, struct finding *symptom)
{
    sentences_add(&cause->notes, "It also shows as %s: %s.", symptom->id, symptom->message);
    FOR_EACH (location, symptom->locations) {
        if (!location_like(cause, location)) {
            arrput(cause->locations, *location);
            *location = (struct location){0};
        }
    }
}

void absorb_symptoms(struct case_file *file, const struct buffer_cause *causes)
{
    struct diagnosis *diagnosis = file->diagnosis;
    struct diagnosis *absorbed = diagnosis_create();
    struct finding *kept = NULL;
    for (size_t i = 0; i < arrlenu(diagnosis->findings); i++) {
        struct finding *finding = &diagnosis->findings[i];
        struct finding *cause = NULL;
        FOR_EACH (each, causes && i < causes->finding ? causes : NULL) {
            if (!cause && is_symptom(file, finding, &diagnosis->findings[each->finding], each->is_misplaced))
                cause = &diagnosis->findings[each->finding];
        }
        if (cause) {
            absorb(cause, finding);
            arrput(absorbed->findings, *finding);
        } else {
            arrput(kept, *finding);
        }
    }
    arrfree(diagnosis->findings);
    diagnosis->findings = kept;
    arrfree(file->aliasings);
    diagnosis_destroy(absorbed);
}
