/* What the guests tell, and whom it concerns. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/causes.h"
#include "debug/session/state.h"
#include "debug/session/wording.h"

static void tell_about(struct session *session, const struct point *point, char *text)
{
    session_tell(session, "notice", text, json_pack("{s:i}", "point", point->number));
    free(text);
}

static void take_trouble(struct session *session, struct point *point, const json_t *event)
{
    if (point->trouble)
        return;
    point->trouble = text_copy(member_text(event, "words"));
    if (!point->is_quiet)
        tell_about(
            session, point,
            text_format("%s %u passes over the places where its condition has no value. On rank %d: %s\n",
                        point->family, point->number, (int)member_number(event, "rank"), point->trouble));
}

static void take_loss(struct session *session, struct point *point, const json_t *event)
{
    if (point->dropped == 0)
        tell_about(
            session, point,
            text_format("%s %u misses events, as they come too fast; narrow its name or add a condition\n",
                        point->family, point->number));
    point->dropped += (uint64_t)member_number(event, "count");
}

static void take_event_of_rule(struct session *session, const char *code, const json_t *event)
{
    bool is_hit = text_equal(code, "hit");
    session->has_idle_rank |= is_hit;
    size_t place = 0;
    struct point *point = points_find_rule(session, member_number(event, "rule"), &place);
    if (!point)
        return;
    if (text_equal(code, "trouble")) {
        take_trouble(session, point, event);
    } else if (text_equal(code, "dropped")) {
        take_loss(session, point, event);
    } else {
        point->hits++;
        if (point->on_event)
            point->on_event(session, point, place, event);
        else if (is_hit)
            session_stop(session, cause_of_hit(point, event));
    }
}

static void note_leaving(struct session *session, const json_t *event, bool is_leaving)
{
    int rank = (int)member_number(event, "rank");
    json_t *one = ranks_range(rank, rank);
    json_t *leaving = is_leaving ? ranks_union(session->leaving, one) : ranks_without(session->leaving, one);
    json_decref(session->leaving);
    session->leaving = leaving;
    json_decref(one);
}

static void take_event(struct session *session, const json_t *event)
{
    const char *code = member_text(event, "event");
    if (json_object_get(event, "rule")) {
        take_event_of_rule(session, code, event);
    } else if (text_equal(code, "failed")) {
        session->has_failure = session->has_idle_rank = true;
        session_stop(session, cause_of_failure(session, event));
    } else if (text_equal(code, "stuck")) {
        session->is_stuck = session->has_idle_rank = true;
        if (session->state == JOB_RUNNING && session_is_attended(session) && !session->is_quitting)
            halt_begin(session);
    } else if (text_equal(code, "came")) {
        session->joined_ms = clock_milliseconds();
        session_program(session);
    } else {
        note_leaving(session, event, text_equal(code, "leaving"));
    }
}

void events_take(struct session *session)
{
    for (json_t *event = NULL; (event = job_take_event(session->job)); json_decref(event))
        take_event(session, event);
}

void session_flush(struct session *session)
{
    if (session->state != JOB_ENDED)
        json_decref(job_ask_guests(session->job, json_pack("{s:s}", "op", "flush"), NULL));
    events_take(session);
}

void events_tick(struct session *session)
{
    /* By place, as a point may add or remove points. */
    for (ptrdiff_t i = 0; i < arrlen(session->points); i++) {
        if (session->points[i]->on_tick)
            session->points[i]->on_tick(session, session->points[i]);
    }
    if (session->unsent_events > 0) {
        char *text = text_format("%" PRIu64 " lines were left out, as the client did not keep up\n",
                                 session->unsent_events);
        session->unsent_events = 0;
        session_tell(session, "notice", text, NULL);
        free(text);
    }
}

/* A stop at the very end must still find the ranks there. */
void events_dismiss_leavers(struct session *session)
{
    if (json_array_size(session->leaving) == 0 || session->state != JOB_RUNNING || session->halt.is_under_way)
        return;
    if (session->points)
        session_flush(session);
    events_tick(session);
    if (session->halt.is_under_way)
        return;
    json_t *leaving = session->leaving;
    session->leaving = json_array();
    json_decref(job_ask_guests(session->job, json_pack("{s:s}", "op", "dismiss"), leaving));
    json_decref(leaving);
}
