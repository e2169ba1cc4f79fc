/* The session as the companion of a run: its beginning, its turns, and its end. */
#include "debug/session/root.h"

#include <signal.h>

#include "analysis/diagnosis_json.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/descriptors.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/causes.h"
#include "debug/session/state.h"
#include "launch/supervisor.h"

enum {
    TICK_EVERY_MS = 100,
    /* A rank that is blocked in a call gets no guest, so a running job is not waited for long. */
    JOINING_PATIENCE_MS = 1000,
    STARTING_PATIENCE_MS = 20 * 1000,
    LINGERING_TURN_MS = 50
};

static int begin(void *self, const struct root_facilities *facilities, struct error *err)
{
    struct session *session = self;
    const struct session_plan *plan = &session->plan;
    session->facilities = facilities;
    session->door = door_create(facilities->folder->path);
    if (plan->contact_path && door_dial(session->door, plan->contact_path, err) < 0) {
        door_destroy(session->door);
        return -1;
    }
    session->job = debug_job_create(facilities, plan->commands->find_question);
    if (plan->contact_path)
        session->state = JOB_NOT_STARTED;
    if (plan->contact_path || plan->assertions) {
        json_decref(session->paused);
        session->paused = all_ranks();
        control_summon(session);
    }
    return 0;
}

static void list_descriptors(void *self, int **descriptors)
{
    struct session *session = self;
    door_list_descriptors(session->door, descriptors);
    job_list_descriptors(session->job, descriptors);
}

/* It releases them. */
static size_t count_ranks(json_t *ranks)
{
    size_t count = ranks ? ranks_count(ranks) : 0;
    json_decref(ranks);
    return count;
}

static void set_assertions(struct session *session)
{
    session->has_assertions = true;
    FOR_EACH (text, session->plan.assertions) {
        struct error err;
        if (session->plan.set_assertion(session, *text, &err) < 0) {
            fail(&session->refusal, "--assert '%s': %s", *text, err.text);
            session->is_refused = true;
            return;
        }
    }
    if (session->state == JOB_RUNNING)
        control_go_on(session, json_array());
}

static void await_guests(struct session *session, uint64_t now_ms)
{
    size_t guests = count_ranks(job_present_ranks(session->job));
    size_t size = (size_t)job_size(session->job);
    bool awaits_assertions = session->plan.assertions && !session->has_assertions;
    if (awaits_assertions && guests > 0)
        set_assertions(session);
    if (size == 0 || awaits_assertions || session->is_refused)
        return;
    if (!session->joined_ms)
        session->joined_ms = now_ms;
    uint64_t patience_ms = session->state == JOB_NOT_STARTED ? STARTING_PATIENCE_MS : JOINING_PATIENCE_MS;
    size_t unreachable = count_ranks(job_unreachable_ranks(session->job));
    session->is_ready = guests + unreachable >= size || now_ms > session->joined_ms + patience_ms;
}

static void follow_job(struct session *session)
{
    events_take(session);
    uint64_t now_ms = clock_milliseconds();
    if (!session->is_ready)
        await_guests(session, now_ms);
    if (session->is_ready)
        clients_greet(session);
    if (session->state == JOB_RUNNING && now_ms >= session->next_tick_ms) {
        events_tick(session);
        lull_follow(session);
        session->next_tick_ms = clock_milliseconds() + TICK_EVERY_MS;
    }
    halt_follow(session);
    events_dismiss_leavers(session);
    points_free_removed(session);
}

static bool serve(void *self)
{
    struct session *session = self;
    job_serve(session->job);
    clients_serve(session);
    if (session->summoned_ms)
        follow_job(session);
    return !session->is_refused && (!session->is_quitting || clock_milliseconds() < session->interrupt_ms);
}

static bool is_steering(void *self)
{
    const struct session *session = self;
    bool awaits_assertions =
        session->state == JOB_RUNNING && session->plan.assertions && !session->has_assertions;
    return (json_array_size(session->paused) > 0 && !awaits_assertions) || session->keeps_something;
}

/* Ranks whose run has ended with an error, such as a second write, only wait to be ended. */
static bool dataflow_has_aborted(const struct session *session)
{
    FOR_EACH (rank, session->facilities->fleet->replay->tasks->ranks) {
        if ((*rank)->has_ended && (*rank)->ending == ENDING_ERROR)
            return true;
    }
    return false;
}

static bool keeps_hung_job(void *self)
{
    struct session *session = self;
    if (!session_is_attended(session) || session->is_quitting || dataflow_has_aborted(session))
        return false;
    if (session->is_ready && session->state == JOB_RUNNING && !session->halt.is_under_way)
        session_stop(session, cause_of_hang(session));
    return true;
}

static void tell_exit(struct session *session, const struct diagnosis *diagnosis, int status)
{
    json_t *data =
        json_pack("{s:i, s:s?, s:[], s:b}", "status", status, "outcome",
                  diagnosis ? diagnosis->outcome : OUTCOME_NOT_RUN, "findings", "quit", session->is_quitting);
    if (diagnosis) {
        json_t *report = diagnosis_to_json(diagnosis);
        json_object_set(data, "findings", json_object_get(report, "findings"));
        json_decref(report);
    }
    char *text = text_format("The job has ended with status %d.\n", status);
    FOR_EACH (point, session->points) {
        char *remark = (*point)->remark ? (*point)->remark(*point) : NULL;
        if (remark)
            text_append(&text, "%s %u (%s) %s\n", (*point)->family, (*point)->number, (*point)->words,
                        remark);
        free(remark);
    }
    session_tell(session, "exited", text, data);
    free(text);
}

/* The supervisor keeps these blocked. */
static bool end_is_signalled(void)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) || sigismember(&pending, SIGHUP) ||
           sigismember(&pending, SIGNAL_FROM_FRONT);
}

/* Clients may still want a history or a list. */
static void linger(struct session *session)
{
    bool was_interrupted = session->facilities->fleet->replay->run->stop.reason == STOP_SIGNAL;
    while (session_is_attended(session) && session->is_ready && !session->is_quitting && !was_interrupted &&
           !end_is_signalled()) {
        int *descriptors = NULL;
        door_list_descriptors(session->door, &descriptors);
        await_descriptors(descriptors, LINGERING_TURN_MS);
        arrfree(descriptors);
        clients_serve(session);
        clients_greet(session);
    }
}

/* Assertions that were not checked must not pass for ones that held. */
static int final_status(const struct session *session, int exit_status)
{
    if (session->is_refused) {
        tell_user("%s", session->refusal.text);
        return EXIT_USAGE;
    }
    if (!session->plan.assertions || session->has_assertions || exit_status != 0)
        return exit_status;
    tell_user("--assert was not checked: the debugger got into no rank; is its library installed?");
    return EXIT_PARLENS_FAILED;
}

static int end(void *self, const struct diagnosis *diagnosis, int exit_status)
{
    struct session *session = self;
    int status = final_status(session, exit_status);
    session->state = JOB_ENDED;
    if (session->summoned_ms) {
        events_take(session);
        clients_serve(session);
        tell_exit(session, diagnosis, status);
        linger(session);
        session_tell(session, "closed", "", NULL);
    }
    while (arrlen(session->points) > 0)
        session_remove_point(session, arrlast(session->points));
    points_free_removed(session);
    door_destroy(session->door);
    debug_job_destroy(session->job);
    return status;
}

struct session *session_create(struct session_plan plan)
{
    struct session *session = NEW(struct session);
    *session = (struct session){.companion = {.begin = begin,
                                              .list_descriptors = list_descriptors,
                                              .serve = serve,
                                              .is_steering = is_steering,
                                              .keeps_hung_job = keeps_hung_job,
                                              .end = end,
                                              .self = session},
                                .plan = plan,
                                .state = JOB_RUNNING,
                                .variables = json_object(),
                                .paused = json_array(),
                                .leaving = json_array(),
                                .causes = json_array(),
                                .focus = -1};
    return session;
}

void session_destroy(struct session *session)
{
    json_t *documents[] = {session->program, session->variables,     session->paused,       session->leaving,
                           session->causes,  session->halt.activity, session->lull.activity};
    for (size_t i = 0; i < COUNT_OF(documents); i++)
        json_decref(documents[i]);
    FOR_EACH (memory, session->memories) {
        json_decref((*memory)->value);
        free(*memory);
    }
    arrfree(session->memories);
    arrfree(session->clients);
    arrfree(session->points);
    stepping_end(session);
    free(session);
}

const struct root_companion *session_companion(const struct session *session)
{
    return &session->companion;
}
