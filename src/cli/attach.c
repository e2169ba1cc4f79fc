#include <unistd.h>

#include "base/containers.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "base/text_list.h"
#include "cli/client_options.h"
#include "cli/option_values.h"
#include "cli/output.h"
#include "debug/stacks/node_protocol.h"
#include "debug/stacks/stack_views.h"
#include "debug/stacks/stack_words.h"
#include "debug/stacks/survey.h"

enum {
    STACKS = CLIENT_ROWS,
    SAMPLES,
    INTERVAL,
    THREADS,
    ALL_FRAMES,
    TIMEOUT,
    HOSTS,
    FORMAT,
    OUTPUT,
    COLOR
};

static const struct option_spec OPTIONS[] = {
    CLIENT_OPTIONS,
    [STACKS] = {"stacks", 0, NULL, NULL, "merge the call stacks of all ranks, and name the outliers"},
    [SAMPLES] = {"samples", 0, "N", "5", "take so many stacks of each rank"},
    [INTERVAL] = {"interval", 0, "SECONDS", "0.2", "the time between samples"},
    [THREADS] = {"threads", 0, "main|all", "main", "show the main thread, or the program's others too"},
    [ALL_FRAMES] = {"all-frames", 0, NULL, NULL, "also show the frames inside MPI and the C library"},
    [TIMEOUT] = {"timeout", 0, "SECONDS", "30", "give up on a node that is this late"},
    [HOSTS] = {"hosts", 0, "HOST,...", NULL, "look on these hosts too"},
    [FORMAT] = {"format", 0, "text|json|dot", "text", "the form of the report"},
    [OUTPUT] = {"output", 'o', "FILE", NULL, "write to FILE and not to standard output"},
    [COLOR] = COLOR_OPTION,
};

static bool parse_sampling(const struct arguments *arguments, struct sampling *sampling)
{
    sampling->shows_all_frames = arguments->values[ALL_FRAMES] != NULL;
    sampling->shows_all_threads = strcmp(arguments->values[THREADS], "all") == 0;
    return parse_count(arguments, SAMPLES, MAX_SAMPLES, &sampling->samples) &&
           parse_seconds(arguments, INTERVAL, &sampling->interval_ms) &&
           parse_seconds(arguments, TIMEOUT, &sampling->timeout_ms);
}

static void tell_all(char **sentences)
{
    FOR_EACH (sentence, sentences)
        tell_user("%s", *sentence);
    texts_free(sentences);
}

/* Says why if there is none. */
static bool has_any_stack(const struct snapshot *snapshot, const struct target *target)
{
    FOR_EACH (job, snapshot->jobs) {
        if (job->tree.nodes[STACK_ROOT].ranks)
            return true;
    }
    tell_all(words_for_silent_nodes(snapshot));
    FOR_EACH (job, snapshot->jobs)
        tell_all(words_for_missing(job));
    if (!snapshot->jobs && snapshot->silent_nodes)
        tell_user("no stack of %s could be taken; if a node was only late, raise --timeout", target->title);
    else if (!snapshot->jobs)
        tell_user("no running rank of %s was found", target->title);
    return false;
}

static int write_view(const struct arguments *arguments, const struct snapshot *snapshot, const char *title)
{
    stack_view *view = stacks_as_text;
    if (strcmp(arguments->values[FORMAT], "json") == 0)
        view = stacks_as_json;
    else if (strcmp(arguments->values[FORMAT], "dot") == 0)
        view = stacks_as_dot;
    const char *path = arguments->values[OUTPUT];
    FILE *out = output_open(path);
    if (out)
        view(out, snapshot, (struct stack_view_style){title, wants_color(arguments->values[COLOR], out)});
    return output_close(out, path);
}

static int show_stacks(const struct arguments *arguments, const struct target_name *name,
                       const struct survey_options *options)
{
    struct error err;
    struct target target;
    int status = EXIT_PARLENS_FAILED;
    if (target_find(&target, name, options->sampling.timeout_ms, &err) < 0) {
        tell_user("%s", err.text);
    } else {
        struct snapshot snapshot = survey_take(&target, options);
        if (has_any_stack(&snapshot, &target))
            status = write_view(arguments, &snapshot, target.title);
        snapshot_free(&snapshot);
    }
    target_free(&target);
    return status;
}

static int serve_node(const char *question)
{
    struct error err;
    if (survey_answer(question, &err) == 0)
        return 0;
    tell_user("%s", err.text);
    return EXIT_PARLENS_FAILED;
}

/* The name of an option in these rows that was given, or NULL. */
static const char *option_given(const struct arguments *arguments, size_t first_row, size_t end_row)
{
    for (size_t row = first_row; row < end_row; row++) {
        if (arguments->lists[row])
            return OPTIONS[row].name;
    }
    return NULL;
}

static bool is_job_or_process(const char *operand)
{
    struct target_name name;
    if (access(operand, F_OK) == 0 || !target_name_parse(&name, operand))
        return false;
    target_name_free(&name);
    return true;
}

static int join_run(const struct arguments *arguments)
{
    struct console_plan plan;
    if (!parse_client_options(arguments, &plan))
        return EXIT_USAGE;
    const char *misplaced = option_given(arguments, STACKS, COUNT_OF(OPTIONS));
    if (misplaced)
        return usage_error(arguments->command, "--%s needs --stacks", misplaced);
    if (arguments->operand_count != 1)
        return usage_error(arguments->command, "name the run directory of one running job");
    if (!plan.link.ssh_host && is_job_or_process(arguments->operands[0]))
        return usage_error(
            arguments->command,
            "attach needs --stacks for a Slurm job or a process; the debugger takes a run directory");
    plan.link.way = LINK_ATTACH;
    plan.link.run_folder = arguments->operands[0];
    return console_run(&plan);
}

static int attach(const struct arguments *arguments)
{
    if (!arguments->values[STACKS])
        return join_run(arguments);
    const char *misplaced = option_given(arguments, CLIENT_BATCH, CLIENT_REMOTE_SHELL);
    if (misplaced)
        return usage_error(arguments->command, "--%s is for the debugger, and does not go with --stacks",
                           misplaced);
    if (arguments->operand_count != 1)
        return usage_error(arguments->command, "name one Slurm job or process");
    const char *operand = arguments->operands[0];
    if (strncmp(operand, NODE_QUESTION_PREFIX, strlen(NODE_QUESTION_PREFIX)) == 0)
        return serve_node(operand);
    struct survey_options options = {.remote_shell = arguments->values[CLIENT_REMOTE_SHELL]};
    if (!parse_sampling(arguments, &options.sampling))
        return EXIT_USAGE;
    if (options.remote_shell && !options.remote_shell[strspn(options.remote_shell, " ")])
        return usage_error(arguments->command, "--remote-shell takes a command, such as ssh");
    struct target_name name;
    if (!target_name_parse(&name, operand))
        return usage_error(arguments->command,
                           "'%s' is neither a process id nor a Slurm job such as 1234, 1234.0 or 1234_7",
                           operand);
    options.hosts = text_split(arguments->values[HOSTS] ? arguments->values[HOSTS] : "", ", \r\n");
    int status = show_stacks(arguments, &name, &options);
    texts_free(options.hosts);
    target_name_free(&name);
    return status;
}

const struct command ATTACH_COMMAND = {
    .name = "attach",
    .operands = "RUN | --stacks JOBID|PID",
    .summary = "Join a running job with the debugger, or show where its ranks are",
    .details =
        "RUN is the run directory of a job that `parlens run` or `parlens debug` started. At the end of the\n"
        "commands the job goes on.\n" CLIENT_EXIT_STATUS "\n"
        "With --stacks, which the options after it belong to, the job need not have been started with "
        "Parlens.\n"
        "PID is a launcher, a script above one, or any rank. JOBID is a Slurm job: 1234, 1234.0 or 1234_7.\n"
        "A number is a PID if that process has to do with an MPI job, and else a JOBID; write pid:1234 or\n"
        "job:1234 to say which.\n\n"
        "Exit status: 0 if any stack was shown, 125 if none was, 2 for a usage error.\n",
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .run = attach,
};
