/* A dataflow job that came to rest while fragments still waited: a finding for each root, and its victims. */
#include <inttypes.h>

#include "analysis/checks.h"
#include "analysis/places.h"
#include "analysis/tasks/hang_reports.h"
#include "analysis/tasks/naming.h"
#include "base/containers.h"
#include "base/order.h"
#include "base/rank_set.h"
#include "base/text.h"

enum {
    MOST_FURTHER_CAUSES = 5
};

static const struct {
    enum finding_id id;
    hang_report *describe;
} REPORTS[] = {
    [CAUSE_FREED] = {FINDING_USE_AFTER_DELETE, describe_freed_reads},
    [CAUSE_UNWRITTEN] = {FINDING_UNSET_FRAGMENT, describe_unwritten_reads},
    [CAUSE_CYCLE] = {FINDING_DEADLOCK, describe_cycles},
    [CAUSE_UNKNOWN] = {FINDING_DEADLOCK, describe_unknown_reads},
};

/* The waiting fragments of one statement. */
struct crowd {
    int statement;
    uint64_t count;
    int *ranks; /* a rank set */
};

static int compare_crowds(const void *first_crowd, const void *second_crowd)
{
    const struct crowd *first = first_crowd;
    const struct crowd *second = second_crowd;
    return first->count != second->count ? ORDER(second->count, first->count)
                                         : ORDER(first->statement, second->statement);
}

/* A vector with an item for each statement, the largest first. */
static struct crowd *crowds_behind(const struct task_case *task_case, const struct hang *hang,
                                   const struct hang_cause *cause)
{
    int *nodes = hang_cause_nodes(hang, cause);
    bool *waits = hang_mark_waiters(hang, nodes);
    FOR_EACH (read, cause->reads)
        waits[read->reader - hang->evidence->fragments] = false;
    FOR_EACH (node, cause->cycles ? nodes : NULL)
        waits[*node] = false;
    struct crowd *crowds = NULL;
    for (int id = 0; id < arrlen(task_case->job->program->statements); id++)
        arrput(crowds, (struct crowd){.statement = id});
    FOR_EACH (fragment, hang->evidence->fragments) {
        int statement = fragment_statement(fragment);
        if (!waits[fragment - hang->evidence->fragments] || statement < 0 || statement >= arrlen(crowds))
            continue;
        crowds[statement].count++;
        rank_set_add(&crowds[statement].ranks, fragment_rank(fragment));
    }
    if (crowds)
        qsort(crowds, arrlenu(crowds), sizeof *crowds, compare_crowds);
    free(waits);
    arrfree(nodes);
    return crowds;
}

static void add_victims(const struct task_case *task_case, struct finding *finding, const struct hang *hang,
                        const struct hang_cause *cause)
{
    struct crowd *crowds = crowds_behind(task_case, hang, cause);
    FOR_EACH (crowd, crowds) {
        if (crowd->count == 0)
            break;
        const char *name = phrase_statement(task_case, crowd->statement);
        const char *note = crowd->count == 1
                               ? name
                               : phrase(task_case->file, "%" PRIu64 " fragments of %s", crowd->count, name);
        locations_add_statement(task_case, &finding->victims, crowd->statement, note);
        arrlast(finding->victims).ranks = crowd->ranks;
    }
    arrfree(crowds);
}

static void note_further_causes(const struct task_case *task_case, struct finding *finding,
                                const struct hang_cause *causes)
{
    ptrdiff_t shown = MOST_TASK_ERRORS + MOST_FURTHER_CAUSES;
    for (ptrdiff_t i = MOST_TASK_ERRORS; i < arrlen(causes) && i < shown; i++) {
        struct finding draft = {0};
        REPORTS[causes[i].kind].describe(task_case, &draft, &causes[i]);
        sentences_add(&finding->notes, "A further cause, %s: %s.",
                      phrase_place(task_case->file, statement_of(task_case, causes[i].earliest)->site),
                      draft.message);
        finding_free(&draft);
    }
    if (arrlen(causes) > shown)
        sentences_add(&finding->notes, "The hang has %s.",
                      phrase_count(task_case->file, (uint64_t)(arrlen(causes) - shown), "more cause"));
}

static void report_without_cause(struct task_case *task_case)
{
    struct finding *finding = task_case_explain(task_case, FINDING_DEADLOCK, OUTCOME_DEADLOCK);
    finding->message = text_copy("the program has come to rest while fragments still wait");
    sentences_add(&finding->notes, "The part of the record that would name them is missing.");
    finding->fix = text_copy("remove what the gaps name, and run it again.");
}

static void check_job(struct task_case *task_case)
{
    struct hang *hang = hang_create(task_case->job, task_case->evidence);
    struct cycle *cycles = cycles_find(hang);
    struct hang_cause *causes = hang_causes_find(hang, cycles);
    for (ptrdiff_t i = 0; i < arrlen(causes) && i < MOST_TASK_ERRORS; i++) {
        struct finding *finding = task_case_explain(task_case, REPORTS[causes[i].kind].id, OUTCOME_DEADLOCK);
        REPORTS[causes[i].kind].describe(task_case, finding, &causes[i]);
        add_victims(task_case, finding, hang, &causes[i]);
        if (i + 1 == MOST_TASK_ERRORS)
            note_further_causes(task_case, finding, causes);
    }
    if (!causes)
        report_without_cause(task_case);
    hang_causes_free(causes);
    cycles_free(cycles);
    hang_destroy(hang);
}

void check_task_hangs(struct case_file *file)
{
    FOR_EACH (task_case, task_cases(file)) {
        if (task_case->evidence->shows_hang && !task_case->is_explained)
            check_job(task_case);
    }
}
