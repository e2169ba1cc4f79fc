/* hold rank and release rank: keep whole ranks of an MPI program before their next call. */
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/language/rank_ranges.h"
#include "debug/mpi/standing.h"
#include "debug/steering/settling.h"
#include "debug/steering/subtrees.h"

/* The ranks of a point that `hold rank` has made, or NULL. */
static const json_t *ranks_held_by(const struct point *point)
{
    const json_t *rule = json_array_get(point->rules, 0);
    bool holds_every_call = !json_object_get(rule, "pattern") && !json_object_get(rule, "if");
    return text_equal(point->family, HOLD_FAMILY) && holds_every_call ? json_object_get(rule, "ranks") : NULL;
}

static int hold_rank(struct invocation *invocation, struct error *err)
{
    json_t *ranks = named_ranks(invocation, "hold rank 2", err);
    if (!ranks)
        return -1;
    struct point point = {.family = HOLD_FAMILY,
                          .words = ranks_words(ranks),
                          .rules = json_pack("[o]", computation_rule("hold", NULL, "ready", NULL, ranks))};
    json_decref(ranks);
    reply_with_point(invocation, session_add_point(invocation->session, point));
    return 0;
}

/* Returns whether the point held any of them. */
static bool let_go(struct session *session, struct point *point, const json_t *ranks)
{
    json_t *rest = ranks_without(ranks_held_by(point), ranks);
    bool has_changed = !json_equal(rest, ranks_held_by(point));
    if (json_array_size(rest) == 0) {
        session_remove_point(session, point);
    } else if (has_changed) {
        free(point->words);
        point->words = ranks_words(rest);
        json_object_set(json_array_get(point->rules, 0), "ranks", rest);
        session_update_point(session, point);
    }
    json_decref(rest);
    return has_changed;
}

static int release_rank(struct invocation *invocation, struct error *err)
{
    json_t *ranks = named_ranks(invocation, "release rank 2", err);
    if (!ranks)
        return -1;
    struct session *session = invocation->session;
    bool has_released = false;
    for (ptrdiff_t i = arrlen(session_points(session)) - 1; i >= 0; i--) {
        struct point *point = session_points(session)[i];
        if (ranks_held_by(point))
            has_released |= let_go(session, point, ranks);
    }
    char *words = ranks_words(ranks);
    if (has_released)
        text_append(&invocation->text, "released %s\n", words);
    else
        fail(err, "`hold rank` does not hold %s; see `hold list`", words);
    free(words);
    json_object_set_new(invocation->data, "ranks", ranks);
    return has_released ? 0 : -1;
}

const struct debug_command HOLD_RANK_DEBUG_COMMAND = {
    .name = "hold rank",
    .usage = "RANKS",
    .summary = "keep ranks before their next MPI call",
    .details = "The other ranks go on, and the job stops when they can get no further.\n"
               "  hold rank 2\n"
               "  hold rank 0,4-7\n",
    .states = JOB_LIVE,
    .models = FOR_MPI,
    .run = hold_rank,
};

const struct debug_command RELEASE_RANK_DEBUG_COMMAND = {
    .name = "release rank",
    .usage = "RANKS",
    .summary = "let held ranks go on",
    .details = "A paused job still needs `resume`.\n"
               "  release rank 2\n",
    .states = JOB_LIVE,
    .models = FOR_MPI,
    .run = release_rank,
};
