#include "lang/luna/lint/lint.h"

#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/lint/call_graph.h"
#include "lang/luna/lint/checks.h"

/* Causes come before the checks that would see their consequences. */
static lint_check *const CHECKS[] = {check_recursion,      check_conditions,  check_double_writes,
                                     check_unset_reads,    check_definitions, check_unused_names,
                                     check_recommendations};

bool lint_concerns(const struct lint *lint, const struct luna_sub *sub)
{
    return lint->is_reachable[sub->id] || sub->position.file == lint->program->files[0];
}

bool lint_is_past_endless(const struct lint *lint, uint32_t scope)
{
    const struct scope *scopes = lint->unfolding->scopes;
    for (; scopes[scope].statement; scope = scopes[scope].parent) {
        if (lint->is_endless[scopes[scope].statement->id])
            return true;
    }
    return false;
}

static void report_errors(struct lint *lint)
{
    FOR_EACH (error, lint->program->errors) {
        enum finding_id id =
            error->kind == LUNA_ERROR_ARGUMENTS ? FINDING_INVALID_ARGUMENT : FINDING_INVALID_PROGRAM;
        struct finding *finding = lint_report(lint, id, true, "%s", error->message);
        lint_locate(finding, error->position, error->sub, NULL);
        if (error->kind == LUNA_ERROR_ARGUMENTS && error->advice) {
            lint_advise(finding, "make the call fit the heading: %s.", error->advice);
            continue;
        }
        lint_advise(finding, "%s", error->advice ? error->advice : "correct the text at the caret.");
    }
    sentences_add(&lint->diagnosis->gaps, "the other checks need a program without these errors");
}

static void run_checks(struct lint *lint)
{
    struct luna_uses *uses = luna_uses_create(lint->program);
    struct unfolding *unfolding = unfolding_create(uses);
    bool *is_reachable = subs_reachable_from_main(uses);
    lint->uses = uses;
    lint->unfolding = unfolding;
    lint->is_reachable = is_reachable;
    lint->is_endless = allocate(arrlenu(lint->program->statements), sizeof(bool));
    lint->is_explained = allocate(arrlenu(lint->program->symbols), sizeof(bool));
    for (size_t i = 0; i < COUNT_OF(CHECKS); i++)
        CHECKS[i](lint);
    free(lint->is_explained);
    free(lint->is_endless);
    free(is_reachable);
    unfolding_destroy(unfolding);
    luna_uses_destroy(uses);
}

struct diagnosis *luna_lint(const struct luna_program *program)
{
    struct lint lint = {.program = program, .diagnosis = diagnosis_create()};
    lint.diagnosis->outcome = text_copy(OUTCOME_NOT_RUN);
    if (program->errors)
        report_errors(&lint);
    else
        run_checks(&lint);
    return lint.diagnosis;
}

bool luna_lint_forbids_start(const struct finding *finding)
{
    return finding_level(finding) == FAIL_ON_ERROR &&
           text_equal(finding->id, FINDING_KINDS[FINDING_RUNAWAY].id) &&
           text_starts_with(finding->message, ENDLESS_RECURSION);
}
