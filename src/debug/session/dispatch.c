#include "debug/session/dispatch.h"

#include "base/containers.h"
#include "base/text.h"
#include "debug/language/scanning.h"
#include "debug/session/clauses.h"
#include "debug/session/command_names.h"
#include "debug/session/state.h"
#include "debug/session/wording.h"

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

const char *state_word(enum job_state state)
{
    switch (state) {
    case JOB_NOT_STARTED:
        return "not-started";
    case JOB_RUNNING:
        return "running";
    case JOB_PAUSED:
        return "paused";
    default:
        return "ended";
    }
}

const char *model_word(enum job_model model)
{
    return model == FOR_MPI ? "mpi" : "dataflow";
}

static const char *state_phrase(enum job_state state)
{
    switch (state) {
    case JOB_NOT_STARTED:
        return "has not started";
    case JOB_RUNNING:
        return "is running";
    case JOB_PAUSED:
        return "is paused";
    default:
        return "has ended";
    }
}

static const char *program_phrase(enum job_model model)
{
    return model == FOR_MPI ? "an MPI program" : "a dataflow program";
}

char *job_summary(struct session *session)
{
    char *ranks = count_words((size_t)job_size(session->job), "rank");
    char *summary = text_format("The job, %s on %s, %s.\n", program_phrase(session_model(session)), ranks,
                                state_phrase(session->state));
    free(ranks);
    return summary;
}

static const char *advice_for(enum job_state state, unsigned wanted_states)
{
    if (state == JOB_NOT_STARTED)
        return "; `start` starts it";
    if (state == JOB_RUNNING && wanted_states & JOB_PAUSED)
        return "; `pause` it first";
    if (state == JOB_PAUSED)
        return "; `resume` lets it go on";
    return "";
}

static int check_state(const struct session *session, const struct debug_command *command, struct error *err)
{
    enum job_model model = session_model(session);
    if (!(command->models & model))
        return fail(err, "`%s` is for %s, and this is %s", command->name,
                    program_phrase((enum job_model)command->models), program_phrase(model));
    if (!(command->states & session->state))
        return fail(err, "cannot `%s`: the job %s%s", command->name, state_phrase(session->state),
                    advice_for(session->state, command->states));
    if (!session->is_ready && command->states != JOB_ANY_STATE)
        return fail(err, "cannot `%s` yet: the job's ranks are still coming", command->name);
    return 0;
}

/* Ranks refuse orders with too many rules, and would then not even pause. */
static int refuse_excess_point(struct session *session, struct error *err)
{
    if (arrlen(session->points) <= MOST_POINTS)
        return 0;
    session_remove_point(session, arrlast(session->points));
    return fail(err, "at most %d breakpoints, watches and the like can be set; use ranges", MOST_POINTS);
}

static int invoke(const struct debug_command *command, struct invocation *invocation, const char *rest,
                  struct error *err)
{
    invocation->command = command;
    const char *clause = ranks_clause_find(rest);
    json_t *ranks = clause ? ranks_clause_read(invocation->session, clause, err) : NULL;
    if (clause && !ranks)
        return -1;
    char *words = text_trimmed(rest, clause ? (size_t)(clause - rest) : strlen(rest));
    invocation->words = words;
    invocation->ranks = ranks;
    int status = command->run(invocation, err);
    free(words);
    json_decref(ranks);
    return status < 0 ? status : refuse_excess_point(invocation->session, err);
}

/* Returns the response's code. */
static const char *run_line(struct invocation *invocation, const char *line, struct error *err)
{
    struct session *session = invocation->session;
    if (!*line || *line == '#')
        return "ok";
    if (strlen(line) > MOST_COMMAND_BYTES) {
        fail(err, "a command has at most %d bytes", MOST_COMMAND_BYTES);
        return "error";
    }
    const struct debug_command *command =
        command_find(session->plan.commands, session_model(session), &line, err);
    if (!command)
        return "error";
    if (check_state(session, command, err) < 0)
        return command->models & session_model(session) ? "wrong-state" : "error";
    if (invoke(command, invocation, line, err) == 0)
        return "ok";
    return invocation->is_in_wrong_state ? "wrong-state" : "error";
}

static void name_silent_ranks(struct invocation *invocation)
{
    struct debug_job *job = invocation->session->job;
    json_t *silent = job_take_silent_ranks(job);
    if (!silent)
        return;
    char *words = job_silence_words(job, silent);
    text_append(&invocation->text, "%s", words);
    free(words);
    json_object_set_new(invocation->data, "silent", silent);
}

json_t *dispatch(struct session *session, const char *line)
{
    take_token(&line, BYTE_ORDER_MARK);
    char *trimmed = text_trimmed(line, strlen(line));
    json_decref(job_take_silent_ranks(session->job));
    struct invocation invocation = {.session = session, .data = json_object()};
    struct error err = {0};
    const char *code = run_line(&invocation, trimmed, &err);
    free(trimmed);
    if (!text_equal(code, "ok")) {
        free(invocation.text);
        invocation.text = text_format("%s\n", err.text);
        invocation.runs_on = false;
    }
    if (!invocation.data)
        invocation.data = json_object();
    name_silent_ranks(&invocation);
    return json_pack("{s:s, s:o, s:o, s:b}", "code", code, "text", json_taking_text(invocation.text), "data",
                     invocation.data, "runs_on", invocation.runs_on);
}
