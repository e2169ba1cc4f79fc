/* release: ends a hold, or lets some of what it keeps go on. */
#include "base/containers.h"
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/session/wording.h"
#include "debug/steering/settling.h"
#include "debug/steering/subtrees.h"

static json_t *holding_rule(const struct point *hold)
{
    return json_array_get(hold->rules, 0);
}

/* A vector, which the caller frees. A NULL pattern or set of ranks stands for any. */
static struct point **find_holds(const struct session *session, const char *pattern, const json_t *ranks)
{
    struct point **holds = NULL;
    FOR_EACH (point, session_points(session)) {
        if (text_equal((*point)->family, HOLD_FAMILY) && (!pattern || text_equal((*point)->state, pattern)) &&
            (!ranks || json_equal(ranks, json_object_get(holding_rule(*point), "ranks"))))
            arrput(holds, *point);
    }
    return holds;
}

static bool remove_holds(struct invocation *invocation, const char *pattern)
{
    struct point **holds = find_holds(invocation->session, pattern, invocation->ranks);
    json_t *numbers = json_array();
    FOR_EACH (hold, holds) {
        text_append(&invocation->text, "Released hold %u: %s\n", (*hold)->number, (*hold)->words);
        json_array_append_new(numbers, json_integer((*hold)->number));
        session_remove_point(invocation->session, *hold);
    }
    json_object_set_new(invocation->data, "removed", numbers);
    arrfree(holds);
    return json_array_size(numbers) > 0;
}

/* As while[2] does of `hold while[*]`. The later tests of that loop descend from it, but are roots too. */
static bool names_some_roots(const struct point *hold, const char *pattern)
{
    size_t length = strcspn(pattern, "[");
    return !json_object_get(holding_rule(hold), "pattern") && strcspn(hold->state, "[") == length &&
           strncmp(hold->state, pattern, length) == 0;
}

static int exempt_subtrees(struct session *session, struct point *hold, const char *root, struct error *err)
{
    if (names_some_roots(hold, root)) {
        add_mark_rule(hold, "clears", (uint32_t)member_number(holding_rule(hold), "under"), root);
        return 0;
    }
    uint32_t mark = (uint32_t)member_number(holding_rule(hold), "outside");
    if (!mark)
        mark = session_take_mark(session, hold, err);
    if (!mark)
        return -1;
    json_object_set_new(holding_rule(hold), "outside", json_integer(mark));
    add_mark_rule(hold, "sets", mark, root);
    return 0;
}

static void exempt_fragments(struct point *hold, const char *pattern)
{
    if (!json_object_get(holding_rule(hold), "except"))
        json_object_set_new(holding_rule(hold), "except", json_array());
    json_array_append_new(json_object_get(holding_rule(hold), "except"), json_of_text(pattern));
}

/* So that what is not ready yet will not be held either. */
static int exempt(struct session *session, const char *pattern, struct error *err)
{
    struct point **holds = find_holds(session, NULL, NULL);
    bool has_subtrees = may_unfold(session, pattern);
    int status = 0;
    for (ptrdiff_t i = 0; i < arrlen(holds) && status == 0; i++) {
        if (has_subtrees)
            status = exempt_subtrees(session, holds[i], pattern, err);
        else
            exempt_fragments(holds[i], pattern);
        if (status == 0) {
            text_append(&holds[i]->words, ", but not %s", pattern);
            session_update_point(session, holds[i]);
        }
    }
    arrfree(holds);
    return status;
}

static int release_some(struct invocation *invocation, const char *pattern, struct error *err)
{
    json_t *operation =
        json_pack("{sssssbsb}", "op", "settle", "how", "release", "broken", false, "subtree", true);
    json_t *released = ask_about_kept(invocation, operation, pattern, err);
    if (!released)
        return -1;
    reply_with_settled(invocation, released, "is released");
    bool has_released = count_folded(released) > 0;
    json_decref(released);
    /* The name of a fragment stands for the same one later, but that of an MPI call stands for the next. */
    if (invocation->ranks || session_model(invocation->session) == FOR_MPI)
        return has_released ? 0 : fail(err, "no such thing is held now; see `held` and `hold list`");
    if (!has_released)
        text_append(&invocation->text, "%s is not held now, and the holds will let it pass.\n", pattern);
    return exempt(invocation->session, pattern, err);
}

static int release(struct invocation *invocation, struct error *err)
{
    bool takes_all = !*invocation->words || text_equal(invocation->words, "all");
    char *pattern = takes_all ? NULL : computations_named(invocation->session, invocation->words, err);
    if (!takes_all && !pattern)
        return -1;
    struct point **holds = find_holds(invocation->session, NULL, NULL);
    int status = 0;
    if (!holds)
        status = fail(err, "there is no hold; make one with `hold NAME`");
    else if (!remove_holds(invocation, pattern))
        status = release_some(invocation, pattern, err);
    arrfree(holds);
    free(pattern);
    return status;
}

const struct debug_command RELEASE_DEBUG_COMMAND = {
    .name = "release",
    .usage = "[NAME|all]",
    .summary = "let what is held go on",
    .details =
        "With the name that a hold was made with, or with none, the hold ends. With another name, those\n"
        "fragments and their descendants pass all holds. For MPI calls, and with `on RANKS`, only what is\n"
        "held now goes on. A paused job still needs `resume`.\n"
        "  release write[2]\n"
        "  release MPI_Send on 1\n",
    .states = JOB_LIVE,
    .models = FOR_ANY_MODEL,
    .run = release,
};
