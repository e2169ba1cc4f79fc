#include "debug/session/control.h"

#include <limits.h>

#include "base/clock.h"
#include "base/containers.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/causes.h"
#include "debug/session/state.h"

enum {
    /* For a job that is let go at its hang or failure to end by itself. */
    ENDING_PATIENCE_MS = 10 * 1000
};

json_t *all_ranks(void)
{
    return ranks_range(0, INT_MAX - 1);
}

void control_give_orders(struct session *session)
{
    if (session->state == JOB_ENDED)
        return;
    json_t *rules = json_array();
    FOR_EACH (point, session->points)
        json_array_extend(rules, (*point)->rules);
    bool is_attended =
        (session_is_attended(session) || session->state == JOB_NOT_STARTED) && !session->is_quitting;
    job_give_orders(session->job, json_pack("{s:s, s:I, s:o, s:b, s:o}", "op", "orders", "round",
                                            session->round, "paused", json_deep_copy(session->paused),
                                            "attended", is_attended, "rules", json_deep_copy(rules)));
    json_decref(rules);
}

void control_summon(struct session *session)
{
    control_give_orders(session);
    if (session->summoned_ms)
        return;
    session->summoned_ms = clock_milliseconds();
    job_summon(session->job);
}

void control_go_on(struct session *session, json_t *paused)
{
    json_decref(session->paused);
    session->paused = paused;
    session->round++;
    session->has_idle_rank = false;
    session->is_stuck = false;
    session->stands_at_hang = false;
    session->lull.since_ms = 0;
    control_give_orders(session);
}

void control_let_go(struct session *session)
{
    session->state = JOB_RUNNING;
    for (ptrdiff_t i = arrlen(session->points) - 1; i >= 0; i--) {
        if (!session->points[i]->is_lasting)
            session_remove_point(session, session->points[i]);
    }
    stepping_end(session);
    json_array_clear(session->causes);
    session->halt.is_under_way = false;
    session->keeps_something = false;
    bool awaits_assertions = session->plan.assertions && !session->has_assertions;
    control_go_on(session, awaits_assertions ? all_ranks() : json_array());
}

void session_resume(struct session *session, const json_t *ranks)
{
    session_flush(session);
    if (session->state != JOB_RUNNING)
        session_tell(session, "running", "", NULL);
    session->state = JOB_RUNNING;
    /* What came too late for the last stop makes the next. */
    if (json_array_size(session->causes) > 0) {
        halt_begin(session);
        return;
    }
    control_go_on(session, ranks ? ranks_without(session->paused, ranks) : json_array());
}

json_t *session_paused_ranks(const struct session *session)
{
    json_t *whole = job_size(session->job) > 0 ? ranks_range(0, job_size(session->job) - 1) : json_array();
    json_t *going = ranks_without(whole, session->paused);
    json_t *paused = ranks_without(whole, going);
    json_decref(going);
    json_decref(whole);
    return paused;
}

bool session_is_stopping(const struct session *session)
{
    return session->halt.is_under_way;
}

bool session_pause(struct session *session, const json_t *ranks)
{
    if (session->halt.is_under_way) {
        session->halt.is_hurried = true;
        session->stepping.left = 0;
        return true;
    }
    if (ranks) {
        json_t *paused = ranks_union(session->paused, ranks);
        json_decref(session->paused);
        session->paused = paused;
        json_t *within_job = session_paused_ranks(session);
        bool leaves_some = ranks_count(within_job) < (size_t)job_size(session->job);
        json_decref(within_job);
        if (leaves_some) {
            control_give_orders(session);
            return false;
        }
    }
    session_stop(session, cause_of_pause());
    return true;
}

void session_note_dropping(struct session *session)
{
    session->has_dropped = true;
}

bool session_has_dropped(const struct session *session)
{
    return session->has_dropped;
}

void session_quit(struct session *session)
{
    session->is_quitting = true;
    if (session->state == JOB_ENDED)
        return;
    session_flush(session);
    events_tick(session);
    /* One that `--on-deadlock hold` keeps has had its report. */
    bool is_reported = session->facilities->fleet->replay->run->stop.reason != STOP_NONE;
    bool has_own_hang = session->stands_at_hang && !session->has_dropped;
    bool ends_by_itself = !is_reported && (has_own_hang || cause_failure_stands(session));
    session->interrupt_ms = clock_milliseconds() + (ends_by_itself ? ENDING_PATIENCE_MS : 0);
    if (ends_by_itself)
        control_let_go(session);
}
