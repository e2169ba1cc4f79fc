/* Notices that a running job has come to wait for what the user keeps back. A dataflow runtime says so itself
 * of held fragments, but not of paused ranks; MPI says nothing. */
#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/activity.h"
#include "debug/session/causes.h"
#include "debug/session/state.h"
#include "debug/session/wording.h"
#include "model/mpi/waits.h"

static bool may_keep_something(const struct session *session)
{
    FOR_EACH (point, session->points) {
        for (size_t i = 0; i < json_array_size((*point)->rules); i++) {
            if (text_equal(member_text(json_array_get((*point)->rules, i), "action"), "hold"))
                return true;
        }
    }
    return session->has_failure || session->keeps_something || json_array_size(session->paused) > 0;
}

static bool dataflow_waits(const struct session *session, const json_t *activity)
{
    json_t *able = ranks_without(json_object_get(activity, "ready_on"), session->paused);
    bool is_idle = json_array_size(able) == 0 && member_number(activity, "running") == 0 &&
                   member_number(activity, "sent") == member_number(activity, "received");
    json_decref(able);
    return is_idle && json_array_size(session->paused) > 0 &&
           member_number(activity, "ready") + member_number(activity, "stopped") > 0;
}

/* Every rank is kept, or inside a call, or has no guest. */
static bool mpi_waits(const json_t *activity)
{
    json_t *kept = ranks_union(json_object_get(activity, "held_on"), json_object_get(activity, "stopped_on"));
    json_t *standing = ranks_union(kept, json_object_get(activity, "running_on"));
    json_t *moving = ranks_without(json_object_get(activity, "answered"), standing);
    bool waits = json_array_size(kept) > 0 && json_array_size(moving) == 0;
    json_decref(moving);
    json_decref(standing);
    json_decref(kept);
    return waits;
}

void lull_follow(struct session *session)
{
    struct lull *lull = &session->lull;
    if (session->halt.is_under_way || !session_is_attended(session) || !session->is_ready ||
        !may_keep_something(session))
        return;
    json_t *activity = activity_ask(session->job, NULL);
    session->keeps_something = member_number(activity, "held") > 0;
    uint64_t calls = run_call_count(session->facilities->fleet->replay->run);
    json_object_set_new(activity, "calls", json_integer((json_int_t)calls));
    bool waits = session_model(session) == FOR_MPI ? mpi_waits(activity) : dataflow_waits(session, activity);
    uint64_t now_ms = clock_milliseconds();
    if (!waits || !lull->since_ms || !json_equal(activity, lull->activity))
        lull->since_ms = now_ms;
    json_decref(lull->activity);
    lull->activity = activity;
    if (now_ms - lull->since_ms >= STILL_AFTER_MS)
        session_stop(session, cause_of_holding(session));
}
