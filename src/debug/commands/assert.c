#include "base/text.h"
#include "debug/assertions/assertion.h"
#include "debug/commands/table.h"
#include "debug/session/causes.h"

#define FAMILY ASSERTION_FAMILY

/* Of what was there before the assertion. */
static void show_early_violations(struct invocation *invocation, json_t *violations)
{
    char *words = causes_words(violations);
    text_append(&invocation->text, "%s", words ? words : "");
    free(words);
    json_object_set(invocation->data, "violations", violations);
    if (session_state(invocation->session) != JOB_RUNNING || json_array_size(violations) == 0)
        return;
    session_stop(invocation->session, json_incref(json_array_get(violations, 0)));
    invocation->runs_on = true;
}

static int run(struct invocation *invocation, struct error *err)
{
    struct assertion *assertion =
        assertion_set(invocation->session, invocation->words, invocation->ranks, err);
    if (!assertion)
        return -1;
    const struct point *point = assertion->point;
    text_append(&invocation->text, "%s %u: %s (%s)\n", FAMILY, point->number, point->words,
                assertion->meaning);
    json_object_set_new(invocation->data, "point", json_integer(point->number));
    if (assertion->gap)
        text_append(&invocation->text, "It %s.\n", assertion->gap);
    show_early_violations(invocation, assertion->first_violations);
    return 0;
}

const struct debug_command ASSERT_DEBUG_COMMAND = {
    .name = "assert",
    .synonym = "assertion",
    .usage = "CONDITION [at NAME] | NAME [MOMENT] before NAME [MOMENT]",
    .summary = "pause the job if a value or an order is not as stated",
    .details =
        "A condition is checked for each fragment or message that it names, also for fragments that are\n"
        "there already. Wildcards, and ranges of one length, go in step. With `at` it is checked where\n"
        "`break` would stop. In an order, the first must be over before the second begins.\n"
        "  assert err[*] >= 0\n"
        "  assert x[1..] >= x[0..]\n"
        "  assert write[1] before write[2]\n"
        "  assert min(0->1:7) >= 0\n"
        "  assert count <= 100 at MPI_Send\n"
        "  assert 1->0 received before 2->0 received\n",
    .states = JOB_LIVE,
    .models = FOR_ANY_MODEL,
    .run = run,
};

const struct debug_command ASSERT_LIST_DEBUG_COMMAND = {
    LISTS_POINTS(FAMILY), .name = "assert list", .synonym = "assertion", .summary = "list the assertions",
    .models = FOR_ANY_MODEL};

const struct debug_command ASSERT_REMOVE_DEBUG_COMMAND = {
    REMOVES_POINTS(FAMILY), .name = "assert remove", .synonym = "assertion", .summary = "remove assertions",
    .models = FOR_ANY_MODEL};
