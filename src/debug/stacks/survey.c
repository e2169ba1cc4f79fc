#include "debug/stacks/survey.h"

#include <limits.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "base/text_list.h"
#include "debug/stacks/errand.h"
#include "debug/stacks/node_protocol.h"
#include "debug/stacks/node_snapshot.h"
#include "debug/stacks/remote_shell.h"

enum {
    MOST_AT_ONCE = 64,
    /* Their names must fit in one word of a command line. */
    MOST_NODES_IN_STEP = 1024
};

enum route {
    ROUTE_HERE,
    ROUTE_SHELL,
    ROUTE_SLURM
};

struct call {
    enum route route;
    char **hosts;    /* several only through Slurm */
    char *slurm_job; /* or NULL */
};

struct host_set {
    char *key;
    bool value;
};

struct survey {
    struct snapshot snapshot;
    char **node_command;
    uint64_t limit_ms;
    struct remote_shell shell;
    bool follows_leads;
    struct host_set *asked;
    struct call *calls;
    size_t started_count;
    struct errand **errands; /* those that are running */
    size_t *errand_calls;    /* the index of the call of each */
};

static bool names_this_host(const char *host)
{
    const char *own = own_host_name();
    size_t length = strcspn(own, ".");
    return strcmp(host, own) == 0 || (strncmp(host, own, length) == 0 && host[length] == '\0');
}

static bool claim_host(struct survey *survey, const char *host)
{
    host = names_this_host(host) ? own_host_name() : host;
    if (shgeti(survey->asked, host) >= 0)
        return false;
    shput(survey->asked, host, true);
    return true;
}

static void plan_call(struct survey *survey, enum route route, const char *host, const char *slurm_job)
{
    struct call call = {.route = route, .slurm_job = text_copy(slurm_job)};
    arrput(call.hosts, text_copy(host));
    arrput(survey->calls, call);
}

static void plan_shell_calls(struct survey *survey, char *const *hosts)
{
    FOR_EACH (host, hosts) {
        if (claim_host(survey, *host))
            plan_call(survey, names_this_host(*host) ? ROUTE_HERE : ROUTE_SHELL, *host, NULL);
    }
}

static void plan_slurm_calls(struct survey *survey, const struct slurm_job *job)
{
    size_t count = 0;
    FOR_EACH (node, job->nodes) {
        if (!claim_host(survey, *node))
            continue;
        if (count++ % MOST_NODES_IN_STEP == 0)
            plan_call(survey, ROUTE_SLURM, *node, job->id);
        else
            arrput(arrlast(survey->calls).hosts, text_copy(*node));
    }
}

static void add_silent_node(struct survey *survey, const char *host, const char *reason)
{
    arrput(survey->snapshot.silent_nodes,
           ((struct silent_node){text_printable(host), text_printable(reason)}));
}

static void start_call(struct survey *survey, size_t index)
{
    const struct call *call = &survey->calls[index];
    char **command = NULL;
    if (call->route == ROUTE_SHELL) {
        command = remote_shell_command(&survey->shell, call->hosts[0], survey->node_command);
    } else {
        command = call->route == ROUTE_SLURM
                      ? slurm_command_prefix(call->slurm_job, call->hosts, survey->limit_ms)
                      : NULL;
        FOR_EACH (word, survey->node_command)
            arrput(command, text_copy(*word));
    }
    if (!command) {
        add_silent_node(survey, call->hosts[0], "that is not the name of a host");
        return;
    }
    const char *folder = call->route == ROUTE_SHELL ? survey->shell.folder : NULL;
    arrput(survey->errands, errand_start(command, folder, survey->limit_ms));
    arrput(survey->errand_calls, index);
    texts_free(command);
}

static bool has_answered(const struct node_answer *answers, const struct call *call, const char *host)
{
    FOR_EACH (answer, answers) {
        if (arrlen(call->hosts) == 1 || strcmp(answer->sender, host) == 0)
            return true;
    }
    return false;
}

static void finish_call(struct survey *survey, struct call call, const struct errand *errand)
{
    struct node_answer *answers = answers_read(errand->output.bytes);
    FOR_EACH (answer, answers) {
        if (answer->problem) {
            add_silent_node(survey, arrlen(call.hosts) == 1 ? call.hosts[0] : answer->sender,
                            answer->problem);
        } else {
            snapshot_fold(&survey->snapshot, &answer->snapshot);
            claim_host(survey, answer->snapshot.hosts[0]);
        }
    }
    FOR_EACH (answer, answers) {
        if (!answer->problem && survey->follows_leads && !snapshot_is_complete(&survey->snapshot))
            plan_shell_calls(survey, answer->snapshot.leads);
    }
    char *problem = errand_problem(errand);
    FOR_EACH (host, call.hosts) {
        if (has_answered(answers, &call, *host))
            continue;
        /* One bad node can spoil a whole step. */
        if (arrlen(call.hosts) > 1)
            plan_call(survey, ROUTE_SLURM, *host, call.slurm_job);
        else
            add_silent_node(survey, *host, problem);
    }
    free(problem);
    answers_free(answers);
}

static void run_calls(struct survey *survey)
{
    for (;;) {
        while (survey->started_count < arrlenu(survey->calls) && arrlen(survey->errands) < MOST_AT_ONCE)
            start_call(survey, survey->started_count++);
        if (arrlen(survey->errands) == 0)
            return;
        size_t over = errands_await(survey->errands);
        finish_call(survey, survey->calls[survey->errand_calls[over]], survey->errands[over]);
        errand_destroy(survey->errands[over]);
        arrdelswap(survey->errands, over);
        arrdelswap(survey->errand_calls, over);
    }
}

static bool has_all_ranks(const struct found_rank *ranks)
{
    FOR_EACH (rank, ranks) {
        int count = 0;
        FOR_EACH (other, ranks)
            count += strcmp(rank->process->world, other->process->world) == 0;
        if (!rank->process->is_on_its_own && count != rank->process->size)
            return false;
    }
    return ranks != NULL;
}

static void plan_for_process(struct survey *survey, const struct target *target, uint64_t limit_ms)
{
    FOR_EACH (id, target->slurm_jobs) {
        struct slurm_job job = {0};
        struct error err;
        if (slurm_job_find(&job, *id, true, limit_ms, &err) == 0) {
            plan_slurm_calls(survey, &job);
            survey->follows_leads = false;
        } else {
            add_silent_node(survey, "the job's other nodes", err.text);
        }
        slurm_job_free(&job);
    }
}

static void plan(struct survey *survey, const struct target *target, const struct survey_options *options)
{
    struct process_entry *table = process_table_read(target->selection.user);
    struct node_findings here = rank_search(table, &target->selection);
    survey->shell = remote_shell_choose(options->remote_shell, &here, target->selection.user);
    if (here.ranks && claim_host(survey, own_host_name()))
        plan_call(survey, ROUTE_HERE, own_host_name(), NULL);
    plan_shell_calls(survey, options->hosts);
    if (target->named.id && options->remote_shell) {
        plan_shell_calls(survey, target->named.nodes);
    } else if (target->named.id) {
        plan_slurm_calls(survey, &target->named);
    } else {
        bool is_spread = !has_all_ranks(here.ranks) || arrlen(target->selection.launches) > 1;
        survey->follows_leads = true;
        if (is_spread && !here.remote_shell)
            plan_for_process(survey, target, options->sampling.timeout_ms);
        if (survey->follows_leads && (is_spread || here.remote_shell))
            plan_shell_calls(survey, here.leads);
    }
    node_findings_free(&here);
    process_table_free(table);
}

static char **node_command(const struct question *question)
{
    char program[PATH_MAX];
    char **words = NULL;
    arrput(words, text_copy(realpath("/proc/self/exe", program) ? program : "parlens"));
    arrput(words, text_copy("attach"));
    arrput(words, text_copy("--stacks"));
    arrput(words, question_write(question));
    return words;
}

struct snapshot survey_take(const struct target *target, const struct survey_options *options)
{
    const struct sampling *sampling = &options->sampling;
    struct survey survey = {.snapshot = {.samples = sampling->samples, .interval_ms = sampling->interval_ms},
                            .node_command = node_command(&(struct question){target->selection, *sampling}),
                            .limit_ms = sampling_time_limit_ms(sampling)};
    sh_new_strdup(survey.asked);
    plan(&survey, target, options);
    run_calls(&survey);
    FOR_EACH (call, survey.calls) {
        texts_free(call->hosts);
        free(call->slurm_job);
    }
    arrfree(survey.calls);
    arrfree(survey.errands);
    arrfree(survey.errand_calls);
    shfree(survey.asked);
    texts_free(survey.node_command);
    remote_shell_free(&survey.shell);
    snapshot_settle(&survey.snapshot);
    return survey.snapshot;
}

int survey_answer(const char *operand, struct error *err)
{
    struct question question;
    if (question_read(&question, operand, err) < 0)
        return -1;
    /* A remote shell leaves its command running when the caller gives up. */
    alarm((unsigned)(sampling_time_limit_ms(&question.sampling) / MILLISECONDS_PER_SECOND) + 1);
    struct snapshot snapshot = node_snapshot_take(&question);
    const char *slurm_name = getenv("SLURMD_NODENAME");
    answer_write(stdout, slurm_name ? slurm_name : "node", &snapshot);
    snapshot_free(&snapshot);
    rank_selection_free(&question.selection);
    return 0;
}
