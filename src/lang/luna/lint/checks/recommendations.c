/* Recommendations that the front end accepts, but that do nothing. */
#include "base/containers.h"
#include "base/spelling.h"
#include "base/text.h"
#include "lang/luna/lint/checks.h"

static const struct {
    const char *word;
    const char *usage;
} KNOWN[] = {
    {"request", "`request x;` on a statement, where x is a fragment"},
    {"request_preliminary", "`request_preliminary x;` on a statement, where x is a fragment"},
    {"req_count", "`req_count x = n;` on the statement that writes the fragment x"},
    {"req_unlimited", "`req_unlimited x;` on the statement that writes the fragment x"},
    {"delete", "`delete x;` on a statement, where x is a fragment"},
    {"afterpush", "`afterpush x => label;` on the statement that writes the fragment x"},
    {"wait", "`wait x;` on a statement, where x is a fragment"},
    {"drop", "`drop x;` on the statement that writes the fragment x"},
    {"locator_cyclic", "`locator_cyclic: rank;` on a statement, or `locator_cyclic x[i] => rank;`"},
    {"locator_replicating", "`locator_replicating x[i] => all;`"},
    {"stealable", "`stealable;` on a call"},
    {"nfparam", "`nfparam n;` after a sub, and `nfparam n => value;` on its calls"},
    {"unroll_at_once", "`unroll_at_once;` on a statement"},
};

static void report_ignored(struct lint *lint, const struct luna_rule *rule, const struct luna_sub *sub)
{
    struct guess meant = {.typed = rule->word};
    const char *usage = NULL;
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        guess_offer(&meant, KNOWN[i].word);
        if (text_equal(rule->word, KNOWN[i].word))
            usage = KNOWN[i].usage;
    }
    struct finding *finding =
        lint_report(lint, FINDING_IGNORED_RECOMMENDATION, false, "`%s` is ignored: %s", rule->word,
                    usage ? "it means nothing in this form or place" : "there is no such recommendation");
    lint_locate(finding, rule->position, sub, NULL);
    if (usage)
        lint_advise(finding, "write it as %s.", usage);
    else if (meant.best)
        lint_advise(finding, "did you mean `%s`?", meant.best);
    else
        lint_advise(finding, "remove it.");
}

static void check_rules(struct lint *lint, struct luna_rule *const *rules, const struct luna_sub *sub)
{
    const struct luna_rule *previous = NULL;
    FOR_EACH (each, lint_concerns(lint, sub) ? rules : NULL) {
        const struct luna_rule *rule = *each;
        /* A list gives a rule for each of its items. */
        bool is_repeated = previous && text_equal(previous->word, rule->word) &&
                           previous->position.line == rule->position.line;
        if (rule->kind != LUNA_RULE_IGNORED || is_repeated ||
            !lint_has_room(lint, FINDING_IGNORED_RECOMMENDATION))
            continue;
        report_ignored(lint, rule, sub);
        previous = rule;
    }
}

void check_recommendations(struct lint *lint)
{
    FOR_EACH (statement, lint->program->statements)
        check_rules(lint, (*statement)->rules, (*statement)->parent->sub);
    FOR_EACH (sub, lint->program->subs)
        check_rules(lint, (*sub)->rules, *sub);
}
