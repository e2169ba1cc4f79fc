#include <stdlib.h>

#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/activity.h"
#include "debug/session/clauses.h"
#include "debug/session/control.h"
#include "debug/session/dispatch.h"
#include "debug/session/wording.h"

static void append_ranks(char **text, const json_t *ranks, const char *remark)
{
    if (json_array_size(ranks) == 0)
        return;
    char *words = ranks_words(ranks);
    text_append(text, "  %s: %s\n", words, remark);
    free(words);
}

static void append_fragments(char **text, json_int_t count, const json_t *ranks, const char *state)
{
    char *fragments = count_words((size_t)count, "fragment");
    text_append(&fragments, " %s", state);
    append_ranks(text, ranks, fragments);
    free(fragments);
}

static void describe_dataflow(char **text, const json_t *activity)
{
    json_t *ready =
        ranks_union(json_object_get(activity, "ready_on"), json_object_get(activity, "stopped_on"));
    append_fragments(text, member_number(activity, "running"), json_object_get(activity, "running_on"),
                     "running");
    append_fragments(text, member_number(activity, "ready") + member_number(activity, "stopped"), ready,
                     "ready");
    append_fragments(text, member_number(activity, "held"), json_object_get(activity, "held_on"), "held");
    json_decref(ready);
}

static void describe_mpi(char **text, const json_t *activity)
{
    append_ranks(text, json_object_get(activity, "stopped_on"), "stopped at a call");
    append_ranks(text, json_object_get(activity, "held_on"), "held");
    append_ranks(text, json_object_get(activity, "running_on"), "inside a call");
}

static void describe_ranks(struct invocation *invocation)
{
    struct session *session = invocation->session;
    struct debug_job *job = session_job(session);
    json_t *activity = activity_ask(job, invocation->ranks);
    if (session_model(session) == FOR_MPI)
        describe_mpi(&invocation->text, activity);
    else
        describe_dataflow(&invocation->text, activity);
    json_object_set_new(invocation->data, "activity", activity);

    json_t *paused = session_paused_ranks(session);
    if (session_state(session) == JOB_RUNNING)
        append_ranks(&invocation->text, paused, session_is_stopping(session) ? "about to stop" : "paused");
    json_object_set_new(invocation->data, "paused", paused);

    json_t *whole = job_size(job) > 0 ? ranks_range(0, job_size(job) - 1) : json_array();
    json_t *present = job_present_ranks(job);
    json_t *absent = ranks_without(invocation->ranks ? invocation->ranks : whole, present);
    append_ranks(&invocation->text, absent,
                 "out of reach, as inside one call since before the debugger came, or ended");
    json_object_set_new(invocation->data, "absent", absent);
    json_decref(present);
    json_decref(whole);
}

static int run(struct invocation *invocation, struct error *err)
{
    struct session *session = invocation->session;
    if (require_no_words(invocation, "status", err) < 0)
        return -1;
    invocation->text = job_summary(session);
    json_object_update_new(invocation->data,
                           json_pack("{s:s, s:s, s:i}", "state", state_word(session_state(session)), "model",
                                     model_word(session_model(session)), "ranks",
                                     job_size(session_job(session))));
    if (session_state(session) != JOB_ENDED)
        describe_ranks(invocation);
    return 0;
}

const struct debug_command STATUS_DEBUG_COMMAND = {
    .name = "status",
    .usage = "",
    .summary = "say whether the job runs, and what its ranks are at",
    .details = "For a dataflow program it counts the fragments that are running, ready and held.\n",
    .states = JOB_ANY_STATE,
    .models = FOR_ANY_MODEL,
    .run = run,
    .question = &ACTIVITY_QUESTION,
};
