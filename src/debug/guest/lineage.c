#include "debug/guest/lineage.h"

#include "debug/guest/firing.h"

struct revision {
    struct guest *guest;
    const struct rule **markers; /* vectors */
    const struct rule **droppers;
    uint32_t stale_marks;
    uint32_t marks; /* of the computation at hand */
};

struct ancestor_search {
    struct guest *guest;
    const struct pattern *pattern;
    bool is_found;
};

static void mark_for(struct revision *revision, const struct gate_computation *computation)
{
    FOR_EACH (rule, revision->markers) {
        if (rule_fit_computation(*rule, computation, revision->marks))
            revision->marks = (revision->marks | (*rule)->sets) & ~(*rule)->clears;
    }
}

static void mark_for_ancestor(void *context, const struct gate_part *part)
{
    if (part->computation)
        mark_for(context, part->computation);
}

static void revise_marks(struct revision *revision, const struct gate_computation *computation)
{
    if (!computation->marks)
        return;
    struct gate *gate = revision->guest->gate;
    revision->marks = *computation->marks & ~revision->stale_marks;
    if (revision->markers)
        gate->services->visit_parts(gate, computation, 1U << PART_ANCESTOR, mark_for_ancestor, revision);
    mark_for(revision, computation);
    *computation->marks = revision->marks;
}

static bool is_to_drop(const struct revision *revision, const struct gate_computation *computation)
{
    struct gate_event event = {.code = GATE_CREATED, .computation = computation, .peer = -1};
    FOR_EACH (rule, revision->droppers) {
        if (!rule_is_spent(*rule) && rule_matches(revision->guest, *rule, &event)) {
            (*rule)->tally->fired++;
            return true;
        }
    }
    return false;
}

static enum gate_verdict revise(void *context, const struct gate_computation *computation)
{
    struct revision *revision = context;
    revise_marks(revision, computation);
    bool is_the_runtimes = computation->progress == GATE_WAITING || computation->progress == GATE_READY;
    if (!is_the_runtimes || !is_to_drop(revision, computation))
        return GATE_GO_ON;
    keep_destroy(guest_take_returning(revision->guest, computation));
    return GATE_DROP;
}

static void revise_all(struct revision *revision)
{
    struct guest *guest = revision->guest;
    bool *kinds = computation_kinds_fitting(guest, NULL);
    guest->gate->services->visit_computations(guest->gate, kinds, false, revise, revision);
    free(kinds);
    struct keep **keeps = guest_list_keeps(guest);
    FOR_EACH (keep, keeps) {
        revise_marks(revision, (*keep)->event.computation);
        if (is_to_drop(revision, (*keep)->event.computation))
            guest_settle(guest, *keep, SETTLE_DROP);
    }
    arrfree(keeps);
}

void apply_new_rules(struct guest *guest, const struct rule_set *earlier)
{
    const struct rule_set *rules = guest->rules;
    /* A bit that comes into use may still be set from its last use, in what was in transit then. */
    struct revision revision = {.guest = guest, .stale_marks = rules->set_marks ^ earlier->set_marks};
    FOR_EACH (rule, rules->all) {
        if (rule_set_find(earlier, (*rule)->id) == *rule)
            continue;
        if ((*rule)->action == ACTION_MARK)
            arrput(revision.markers, *rule);
        if ((*rule)->action == ACTION_DROP)
            arrput(revision.droppers, *rule);
    }
    if (revision.stale_marks || revision.markers || revision.droppers)
        revise_all(&revision);
    arrfree(revision.markers);
    arrfree(revision.droppers);
}

static void consider_ancestor(void *context, const struct gate_part *part)
{
    struct ancestor_search *search = context;
    if (part->computation && computation_fits(search->guest, search->pattern, part->computation))
        search->is_found = true;
}

bool ancestor_fits(struct guest *guest, const struct pattern *pattern,
                   const struct gate_computation *computation)
{
    struct ancestor_search search = {guest, pattern, false};
    guest->gate->services->visit_parts(guest->gate, computation, 1U << PART_ANCESTOR, consider_ancestor,
                                       &search);
    return search.is_found;
}
