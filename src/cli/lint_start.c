#include "cli/lint_start.h"

#include "analysis/diagnosis_json.h"
#include "base/containers.h"
#include "lang/luna/lint/lint.h"

enum {
    MOST_TOLD = 5
};

static void tell_in_brief(const struct finding *findings)
{
    for (ptrdiff_t i = 0; i < arrlen(findings) && i < MOST_TOLD; i++) {
        char *where = frame_describe(&findings[i].locations[0].place);
        tell_user("lint: %s[%s] %s: %s", findings[i].severity, findings[i].id, where, findings[i].message);
        free(where);
    }
    if (arrlen(findings) > MOST_TOLD)
        tell_user("lint: and %td more, which `parlens lint` shows", arrlen(findings) - MOST_TOLD);
    if (findings && finding_level(findings) == FAIL_ON_ERROR)
        tell_user("lint: the program starts all the same");
}

/* The run keeps the findings as they were, since a later report may have other rules. */
static struct diagnosis *copy_under(const struct policy *policy, const struct diagnosis *lint)
{
    json_t *document = diagnosis_to_json(lint);
    struct diagnosis *copy = diagnosis_from_json(document);
    json_decref(document);
    policy_apply(policy, copy);
    return copy;
}

int lint_before_start(const struct luna_program *program, struct run_request *request,
                      struct diagnosis **lint)
{
    *lint = luna_lint(program);
    request->lint = *lint;
    struct diagnosis *shown = copy_under(&request->policy, *lint);
    bool is_forbidden = false;
    FOR_EACH (finding, shown->findings)
        is_forbidden |= luna_lint_forbids_start(finding) && finding_reaches(finding, request->policy.fail_on);
    if (!is_forbidden)
        tell_in_brief(shown->findings);
    diagnosis_destroy(shown);
    return is_forbidden ? refuse_job(request, *lint) : 0;
}
