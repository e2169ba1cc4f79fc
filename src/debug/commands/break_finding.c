/* break finding: stops an MPI job at each new finding, while its ranks are still there.
 *
 * The run so far is judged when a probe has proven something by itself, before and after a rank ends MPI, and
 * now and then in between. */
#include "analysis/diagnose.h"
#include "analysis/diagnosis_json.h"
#include "base/clock.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/mpi/standing.h"
#include "debug/session/wording.h"
#include "debug/steering/subtrees.h"
#include "report/report.h"

enum {
    LEAST_REST_MS = 200,
    REST_PER_JUDGING = 20 /* so that it takes a twentieth of the root's time at most */
};

struct finding_watch {
    json_t *told; /* objects, by fingerprint */
    json_t *latest;
    uint64_t next_ms;
    uint64_t judged_ns;
};

static void free_watch(void *state)
{
    struct finding_watch *watch = state;
    json_decref(watch->told);
    json_decref(watch->latest);
    free(watch);
}

static json_t *cause_of_finding(const struct point *point, const struct finding *finding, json_t *as_json)
{
    char *words = report_finding_text(finding);
    char *text = text_format("%s %u: a finding\n%s", point->family, point->number, words);
    free(words);
    int *ranks = NULL;
    ranks_gather(&ranks, finding->ranks);
    ranks_settle(&ranks);
    json_t *cause =
        json_pack("{s:s, s:o, s:i, s:o, s:O}", "reason", "finding", "text", json_taking_text(text), "point",
                  point->number, "ranks", ranks_of_set(ranks), "finding", as_json);
    arrfree(ranks);
    return cause;
}

/* A call that is about to fail can make a finding for a moment, so one that no rank has stopped for counts
 * only when it is still there the next time. */
static void stop_at_news(struct session *session, struct point *point, bool wants_it_twice)
{
    struct finding_watch *watch = point->state;
    const struct root_facilities *facilities = session_facilities(session);
    struct diagnosis *diagnosis = diagnose_so_far(facilities->fleet->replay, facilities->sources);
    policy_apply(facilities->policy, diagnosis);
    json_t *report = diagnosis->findings ? diagnosis_to_json(diagnosis) : NULL;
    json_t *current = json_object();
    FOR_EACH (finding, diagnosis->findings) {
        json_object_set_new(current, finding->fingerprint, json_true());
        if (json_object_get(watch->told, finding->fingerprint) ||
            (wants_it_twice && !json_object_get(watch->latest, finding->fingerprint)))
            continue;
        json_object_set_new(watch->told, finding->fingerprint, json_true());
        size_t place = (size_t)(finding - diagnosis->findings);
        session_stop(session, cause_of_finding(point, finding,
                                               json_array_get(json_object_get(report, "findings"), place)));
    }
    json_decref(watch->latest);
    watch->latest = current;
    json_decref(report);
    diagnosis_destroy(diagnosis);
    point->hits = json_object_size(watch->told);
}

static void judge_at_event(struct session *session, struct point *point, size_t rule, const json_t *event)
{
    (void)rule;
    struct finding_watch *watch = point->state;
    point->hits = json_object_size(watch->told);
    /* The ranks come to their end in crowds. */
    if ((uint64_t)(member_number(event, "time") + member_number(event, "time_error")) < watch->judged_ns)
        return;
    watch->judged_ns = clock_nanoseconds();
    /* Any question brings the live replay up to date. */
    json_decref(job_ask_guests(session_job(session), json_pack("{s:s}", "op", "flush"), NULL));
    stop_at_news(session, point, false);
}

static void judge_in_between(struct session *session, struct point *point)
{
    struct finding_watch *watch = point->state;
    uint64_t start_ms = clock_milliseconds();
    if (start_ms < watch->next_ms)
        return;
    stop_at_news(session, point, true);
    uint64_t end_ms = clock_milliseconds();
    watch->next_ms = end_ms + LEAST_REST_MS + REST_PER_JUDGING * (end_ms - start_ms);
}

static int break_finding(struct invocation *invocation, struct error *err)
{
    if (*invocation->words || invocation->ranks)
        return fail(err, "`break finding` takes nothing more; it is about the whole job");
    struct finding_watch *watch = NEW(struct finding_watch);
    watch->told = json_object();
    struct point point = {.family = "breakpoint",
                          .words = text_copy("finding"),
                          .rules =
                              json_pack("[{s:s, s:s, s:s, s:[s]}, o, o]", "action", "stop", "subject",
                                        "datum", "pattern", "finding", "events", "computed",
                                        computation_rule("stop", "MPI_Finalize", "ready", "finished", NULL),
                                        computation_rule("stop", "MPI_Abort", "ready", NULL, NULL)),
                          .on_event = judge_at_event,
                          .on_tick = judge_in_between,
                          .free_state = free_watch,
                          .state = watch};
    reply_with_point(invocation, session_add_point(invocation->session, point));
    return 0;
}

const struct debug_command BREAK_FINDING_DEBUG_COMMAND = {
    .name = "break finding",
    .synonym = "breakpoint",
    .usage = "",
    .summary = "stop at each new finding, while the job is alive",
    .details = "Type signatures, races and potential deadlocks are checked only after the run.\n",
    .states = JOB_LIVE,
    .models = FOR_MPI,
    .run = break_finding,
};
