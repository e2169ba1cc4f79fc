/* The global pause. Nothing new begins on any node; what runs finishes, and what is under way arrives. Only
 * then are the clients told. The session goes on serving them meanwhile. */
#include "base/clock.h"
#include "base/text.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/activity.h"
#include "debug/session/causes.h"
#include "debug/session/state.h"
#include "debug/session/wording.h"

enum {
    TELL_OF_WAITING_AFTER_MS = 2000,
    FRAGMENT_PATIENCE_MS = 30 * 1000,
    MESSAGE_PATIENCE_MS = 5000,
    /* An MPI rank may be in its own code, or in a call that waits for a paused rank, for any time. */
    OWN_CODE_PATIENCE_MS = 1000,
    CALL_PATIENCE_MS = 100,
    STEPPED_CALL_PATIENCE_MS = 400,
    MOST_CAUSES = 1000
};

static void pause_all(struct session *session)
{
    json_t *everyone = all_ranks();
    bool is_news = !json_equal(everyone, session->paused);
    json_decref(session->paused);
    session->paused = everyone;
    if (is_news)
        control_give_orders(session);
}

void halt_begin(struct session *session)
{
    if (session->halt.is_under_way)
        return;
    json_decref(session->halt.activity);
    uint64_t now_ms = clock_milliseconds();
    session->halt = (struct halt){.is_under_way = true, .start_ms = now_ms, .changed_ms = now_ms};
    pause_all(session);
}

void session_stop(struct session *session, json_t *cause)
{
    bool is_wanted = session_is_attended(session) && !session->is_quitting && session->state != JOB_ENDED;
    if (!is_wanted || json_array_size(session->causes) >= MOST_CAUSES) {
        json_decref(cause);
        return;
    }
    causes_add(session->causes, cause);
    if (session->state == JOB_RUNNING)
        halt_begin(session);
}

/* A rank has stopped at a rule, which turns out to be no reason for a stop. The others are paused meanwhile,
 * since a new round would also free one whose hit is still on its way. */
static void pass_idle_hits(struct session *session)
{
    json_t *paused = json_incref(session->paused);
    pause_all(session);
    session_flush(session);
    events_tick(session);
    if (session->halt.is_under_way)
        json_decref(paused);
    else
        control_go_on(session, paused);
}

static bool dataflow_is_at_rest(const struct halt *halt, bool is_unchanged, uint64_t now_ms)
{
    const json_t *activity = halt->activity;
    if (member_number(activity, "running") > 0 || member_number(activity, "stepping") > 0)
        return now_ms - halt->start_ms > FRAGMENT_PATIENCE_MS;
    /* The sums are not of one moment, so only the same ones twice show that nothing is under way. */
    bool has_arrived = is_unchanged && member_number(activity, "sent") == member_number(activity, "received");
    return has_arrived || now_ms - halt->changed_ms > MESSAGE_PATIENCE_MS;
}

static json_t *ranks_except(json_t *ranks, const json_t *removed)
{
    json_t *rest = ranks_without(ranks, removed);
    json_decref(ranks);
    return rest;
}

static bool mpi_is_at_rest(const struct session *session, uint64_t now_ms)
{
    const json_t *activity = session->halt.activity;
    json_t *moving = ranks_without(json_object_get(activity, "answered"), session->leaving);
    moving = ranks_except(moving, json_object_get(activity, "stopped_on"));
    moving = ranks_except(moving, json_object_get(activity, "held_on"));
    bool all_stand = json_array_size(moving) == 0;
    moving = ranks_except(moving, json_object_get(activity, "running_on"));
    bool some_computes = json_array_size(moving) > 0;
    json_decref(moving);
    uint64_t patience_ms = some_computes ? OWN_CODE_PATIENCE_MS : CALL_PATIENCE_MS;
    if (session->stepping.is_under_way)
        patience_ms = some_computes ? FRAGMENT_PATIENCE_MS : STEPPED_CALL_PATIENCE_MS;
    return all_stand || now_ms - session->halt.changed_ms > patience_ms;
}

static bool has_come_to_rest(struct session *session)
{
    struct halt *halt = &session->halt;
    json_t *activity = activity_ask(session->job, NULL);
    uint64_t now_ms = clock_milliseconds();
    bool is_unchanged = json_equal(activity, halt->activity);
    if (!is_unchanged)
        halt->changed_ms = now_ms;
    json_decref(halt->activity);
    halt->activity = activity;
    session->keeps_something = member_number(activity, "held") > 0;
    if (halt->is_hurried)
        return true;
    if (session_model(session) == FOR_MPI)
        return mpi_is_at_rest(session, now_ms);
    return dataflow_is_at_rest(halt, is_unchanged, now_ms);
}

static void tell_of_waiting(struct session *session)
{
    struct halt *halt = &session->halt;
    if (halt->has_told_of_waiting || clock_milliseconds() - halt->start_ms < TELL_OF_WAITING_AFTER_MS)
        return;
    halt->has_told_of_waiting = true;
    char *text =
        text_copy("The job stops once what is running has finished; `pause` stops waiting for that.\n");
    append_positions(&text, session, json_object_get(halt->activity, "running_on"));
    session_tell(session, "notice", text, NULL);
    free(text);
}

/* The user may have released or supplied something since a rank said so. */
static void add_cause_of_stuck(struct session *session)
{
    const json_t *activity = session->halt.activity;
    if (!session->is_stuck || member_number(activity, "ready") + member_number(activity, "stopped") > 0)
        return;
    session_stop(session, session->keeps_something ? cause_of_holding(session) : cause_of_hang(session));
}

static void announce_stop(struct session *session)
{
    json_t *causes = session->causes;
    session->causes = json_array();
    session->state = JOB_PAUSED;
    const json_t *first_ranks = json_object_get(json_array_get(causes, 0), "ranks");
    if (json_array_size(first_ranks) > 0)
        session->focus = ranks_first(first_ranks);
    char *text = causes_words(causes);
    const json_t *running = json_object_get(session->halt.activity, "running_on");
    if (session_model(session) == FOR_DATAFLOW && json_array_size(running) > 0) {
        text_append(&text, "These have not finished, and run on:\n");
        append_positions(&text, session, running);
    }
    session_tell(session, "stopped", text, json_pack("{s:o}", "causes", causes));
    free(text);
}

void halt_follow(struct session *session)
{
    if (session->state != JOB_RUNNING)
        return;
    if (!session->halt.is_under_way && session->has_idle_rank)
        pass_idle_hits(session);
    if (!session->halt.is_under_way)
        return;
    if (!has_come_to_rest(session)) {
        tell_of_waiting(session);
        return;
    }
    events_take(session);
    events_tick(session);
    add_cause_of_stuck(session);
    if (stepping_go_on(session))
        return;
    session->halt.is_under_way = false;
    if (json_array_size(session->causes) > 0)
        announce_stop(session);
    else
        control_go_on(session, json_array());
}
