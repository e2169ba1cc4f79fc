/* unset-fragment, for a function that returned without setting an output. */
#include "analysis/checks.h"
#include "analysis/tasks/failing_fragment.h"
#include "analysis/tasks/naming.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

static const struct fragment *fragment_of(const struct evidence *evidence, const struct fragment_key *output)
{
    return &evidence->fragments[output->fragment];
}

static void report(struct task_case *task_case, int statement)
{
    const struct evidence *evidence = task_case->evidence;
    const struct fragment_key *earliest = NULL;
    uint64_t count = 0;
    FOR_EACH (output, evidence->unset_outputs) {
        if (fragment_statement(fragment_of(evidence, output)) != statement)
            continue;
        count++;
        if (!earliest || fragment_precedes(fragment_of(evidence, output), fragment_of(evidence, earliest)))
            earliest = output;
    }
    if (!earliest)
        return;
    const struct fragment *fragment = fragment_of(evidence, earliest);
    struct finding *finding = task_case_explain(task_case, FINDING_UNSET_FRAGMENT, OUTCOME_ABORTED);
    finding->count = count;
    finding->message =
        text_format("%s returns without setting its output %s", phrase_fragment(task_case, fragment),
                    phrase_key(task_case, &earliest->key));
    locations_add_fragment(task_case, &finding->locations, fragment, NULL);
    note_declaration(task_case, finding, &earliest->key, fragment);
    note_inputs(task_case, finding, fragment);
    finding->fix = text_copy("set every output on every path through the function.");
}

void check_unset_outputs(struct case_file *file)
{
    FOR_EACH (task_case, task_cases(file)) {
        int *statements = NULL;
        FOR_EACH (output, task_case->evidence->unset_outputs)
            rank_set_add(&statements, fragment_statement(fragment_of(task_case->evidence, output)));
        for (ptrdiff_t i = 0; i < arrlen(statements) && i < MOST_TASK_ERRORS; i++)
            report(task_case, statements[i]);
        arrfree(statements);
    }
}
