/* deadlock: fragments of which each waits for the output of the next. */
#include "analysis/tasks/hang_reports.h"
#include "analysis/tasks/naming.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

enum {
    /* Of a longer cycle, the start and the end are named, and each statement once. */
    MOST_STEPS = 8,
    STEPS_AT_END = 2
};

/* The step before one waits for what that one would write. */
static const struct cycle_step *step_before(const struct cycle *cycle, const struct cycle_step *step)
{
    return step == cycle->steps ? &arrlast(cycle->steps) : step - 1;
}

static const char *phrase_output(const struct task_case *task_case, const struct cycle *cycle,
                                 const struct cycle_step *step)
{
    return phrase_key(task_case, &step_before(cycle, step)->awaited->key);
}

static void add_step(const struct task_case *task_case, struct finding *finding, const struct cycle *cycle,
                     const struct cycle_step *step)
{
    const char *verb = step_before(cycle, step)->certainty == CERTAIN ? "would" : "might";
    const char *note = phrase(
        task_case->file, "%s %s write %s, but waits for %s", phrase_fragment(task_case, step->fragment), verb,
        phrase_output(task_case, cycle, step), phrase_key(task_case, &step->awaited->key));
    locations_add_fragment(task_case, &finding->locations, step->fragment, note);
}

static void add_steps(const struct task_case *task_case, struct finding *finding, const struct cycle *cycle)
{
    int *statements = NULL;
    FOR_EACH (step, cycle->steps) {
        int statement = fragment_statement(step->fragment);
        if (arrlen(cycle->steps) <= MOST_STEPS || !rank_set_has(statements, statement))
            add_step(task_case, finding, cycle, step);
        rank_set_add(&statements, statement);
    }
    arrfree(statements);
}

static const char *phrase_cycle(const struct task_case *task_case, const struct cycle *cycle)
{
    ptrdiff_t count = arrlen(cycle->steps);
    char *text = text_copy(phrase_output(task_case, cycle, cycle->steps));
    for (ptrdiff_t i = 0; i < count; i++) {
        if (count > MOST_STEPS && i == MOST_STEPS - STEPS_AT_END - 1) {
            text_append(&text, " -> ...");
            i = count - STEPS_AT_END;
        }
        text_append(&text, " -> %s", phrase_key(task_case, &cycle->steps[i].awaited->key));
    }
    return phrase_keep(task_case->file, text);
}

void describe_cycles(const struct task_case *task_case, struct finding *finding,
                     const struct hang_cause *cause)
{
    const struct cycle *cycle = cause->cycles[0];
    const struct cycle_step *first = cycle->steps;
    finding->count = arrlenu(cause->cycles);
    if (arrlen(cycle->steps) == 1)
        finding->message = text_format(
            "%s waits for %s, which only it %s write", phrase_fragment(task_case, first->fragment),
            phrase_key(task_case, &first->awaited->key), first->certainty == CERTAIN ? "would" : "might");
    else
        finding->message = text_format("%td fragments wait for each other in a cycle: %s",
                                       arrlen(cycle->steps), phrase_cycle(task_case, cycle));
    add_steps(task_case, finding, cycle);
    if (finding->count > 1)
        sentences_add(&finding->notes, "The same statements form %s like it.",
                      phrase_count(task_case->file, finding->count - 1, "more cycle"));
    finding->fix =
        text_copy(cycle->certainty == CERTAIN
                      ? "break the cycle: read an earlier version of one of these values, or one that is "
                        "made outside it."
                      : "write the awaited value outside the loop, condition or call that waits for it.");
}
