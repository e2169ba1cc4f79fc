/* unused-fragment: one finding for each statement with an output of which no value was ever read. */
#include "analysis/checks.h"
#include "analysis/tasks/naming.h"
#include "base/containers.h"
#include "base/order.h"
#include "base/text.h"

enum {
    MOST_EXAMPLES = 3
};

static int compare_uses(const void *first_use, const void *second_use)
{
    const struct output_use *first = first_use;
    const struct output_use *second = second_use;
    return first->statement != second->statement ? ORDER(first->statement, second->statement)
                                                 : ORDER(first->output, second->output);
}

static void add_use(struct output_use *total, const struct output_use *use)
{
    total->was_used |= use->was_used;
    total->unread += use->unread;
    if (use->has_example && (!total->has_example || key_compare(&use->example, &total->example) < 0)) {
        total->has_example = true;
        total->example = use->example;
    }
}

/* A vector, with one item for each output of a statement. */
static struct output_use *uses_on_all_ranks(const struct evidence *evidence)
{
    struct output_use *sorted = NULL;
    FOR_EACH (use, evidence->uses)
        arrput(sorted, *use);
    if (sorted)
        qsort(sorted, arrlenu(sorted), sizeof *sorted, compare_uses);
    struct output_use *totals = NULL;
    FOR_EACH (use, sorted) {
        if (totals && compare_uses(&arrlast(totals), use) == 0)
            add_use(&arrlast(totals), use);
        else
            arrput(totals, *use);
    }
    arrfree(sorted);
    return totals;
}

/* `unused` is a vector of one statement's outputs. */
static void report(const struct task_case *task_case, const struct output_use *unused)
{
    struct case_file *file = task_case->file;
    struct finding *finding = diagnosis_add_finding(file->diagnosis, FINDING_UNUSED_FRAGMENT);
    const char **names = NULL;
    finding->count = 0;
    FOR_EACH (use, unused) {
        finding->count += use->unread;
        if (arrlen(names) < MOST_EXAMPLES)
            arrput(names, phrase_key(task_case, &use->example));
    }
    finding->message =
        text_format("%s writes %s, which nothing reads", phrase_statement(task_case, unused->statement),
                    phrase_list(file, names, finding->count));
    locations_add_statement(task_case, &finding->locations, unused->statement, NULL);
    finding->fix = text_copy("see whether a reader names the wrong fragment, or stands under an `if` that "
                             "was false; if not, remove the statement, or mark the output with `drop`.");
    arrfree(names);
}

static void check_job(const struct task_case *task_case)
{
    struct output_use *totals = uses_on_all_ranks(task_case->evidence);
    struct output_use *unused = NULL;
    FOR_EACH (use, totals) {
        bool is_counter = task_job_statement(task_case->job, use->statement)->role == TASK_ROLE_WHILE;
        if (!use->was_used && use->unread > 0 && use->has_example && !is_counter)
            arrput(unused, *use);
        if (unused && (use == &arrlast(totals) || use[1].statement != use->statement)) {
            report(task_case, unused);
            arrfree(unused);
        }
    }
    arrfree(unused);
    arrfree(totals);
}

void check_unused_fragments(struct case_file *file)
{
    FOR_EACH (task_case, task_cases(file)) {
        enum task_ending ending = ENDING_ERROR;
        if (task_case->evidence->is_complete && task_job_ending(task_case->job, &ending) &&
            ending == ENDING_FINISHED)
            check_job(task_case);
    }
}
