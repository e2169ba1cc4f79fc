/* A step lets one computation begin in spite of the pause, and then waits as a pause does. */
#include "base/text.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/activity.h"
#include "debug/session/causes.h"
#include "debug/session/control.h"
#include "debug/session/state.h"
#include "debug/session/wording.h"

enum {
    MOST_TOLD_BYTES = 16 * 1024
};

static int lowest_rank(const json_t *ranks)
{
    return json_array_size(ranks) ? ranks_first(ranks) : -1;
}

/* The rank that has stopped at a fragment; or else one that has some ready, if it can be the last one. */
static json_t *choose_rank(struct session *session)
{
    json_t *activity = activity_ask(session->job, NULL);
    const json_t *able = json_object_get(activity, "stopped_on");
    if (json_array_size(able) == 0)
        able = json_object_get(activity, "ready_on");
    int rank = session->focus >= 0 && ranks_have(able, session->focus) ? session->focus : lowest_rank(able);
    json_decref(activity);
    if (rank >= 0)
        session->focus = rank;
    return rank >= 0 ? ranks_range(rank, rank) : json_array();
}

static char *step_words(const json_t *computation)
{
    const char *role = member_text(computation, "role");
    char *name = computation_words(computation);
    char *words = text_format("%s %s",
                              text_equal(role, "mpi")       ? "called"
                              : text_equal(role, "compute") ? "ran"
                                                            : "unfolded",
                              name);
    free(name);
    return words;
}

/* Returns whether anything has begun. */
static bool take_step(struct session *session)
{
    struct stepping *stepping = &session->stepping;
    bool chooses = !stepping->ranks && session_model(session) == FOR_DATAFLOW;
    json_t *ranks = chooses ? choose_rank(session) : json_incref(stepping->ranks);
    json_t *begun = job_ask_guests(session->job, json_pack("{s:s}", "op", "step"), ranks);
    bool has_begun = folded_item(begun, 0) != NULL;
    if (!stepping->taken || strlen(stepping->taken) < MOST_TOLD_BYTES)
        append_folded(&stepping->taken, begun, step_words);
    if (has_begun) {
        json_decref(stepping->last);
        stepping->last = json_incref(json_array_get(json_object_get(begun, "items"), 0));
        stepping->left--;
        session->halt.is_under_way = false;
        halt_begin(session);
    }
    json_decref(begun);
    json_decref(ranks);
    return has_begun;
}

void stepping_end(struct session *session)
{
    json_decref(session->stepping.ranks);
    json_decref(session->stepping.last);
    free(session->stepping.taken);
    session->stepping = (struct stepping){0};
}

static json_t *cause_of_step(struct session *session)
{
    struct stepping *stepping = &session->stepping;
    if (session_model(session) == FOR_MPI) {
        char *positions = text_copy("");
        append_positions(&positions, session, stepping->ranks);
        text_append(&stepping->taken, "%s%s", *positions ? "Now:\n" : "", positions);
        free(positions);
    }
    return json_pack("{s:s, s:o, s:O*, s:O*}", "reason", "step", "text", json_of_text(stepping->taken),
                     "ranks", json_object_get(stepping->last, "ranks"), "computation",
                     json_object_get(stepping->last, "item"));
}

bool stepping_go_on(struct session *session)
{
    struct stepping *stepping = &session->stepping;
    if (!stepping->is_under_way)
        return false;
    if (stepping->left > 0 && json_array_size(session->causes) == 0 && take_step(session))
        return true;
    json_array_insert_new(session->causes, 0, cause_of_step(session));
    stepping_end(session);
    return false;
}

int session_step(struct session *session, unsigned count, const json_t *ranks, struct error *err)
{
    session_flush(session);
    if (json_array_size(session->causes) > 0) {
        session_resume(session, NULL);
        return 0;
    }
    session->stepping =
        (struct stepping){.is_under_way = true, .left = count, .ranks = json_deep_copy(ranks)};
    if (take_step(session)) {
        session->state = JOB_RUNNING;
        session->is_stuck = false;
        session->stands_at_hang = false;
        session_tell(session, "running", "", NULL);
        return 0;
    }
    stepping_end(session);
    if (session_model(session) == FOR_MPI)
        return fail(err, "no rank %sstands before a call: each is inside one, in its own code, or held",
                    ranks ? "of those " : "");
    if (ranks)
        return fail(err, "no fragment is ready there; `step` alone takes any rank that has one");
    /* With nothing to run, the job can only end or turn out to hang. */
    session_resume(session, NULL);
    return 0;
}
