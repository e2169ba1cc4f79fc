#include "base/containers.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "cli/client_options.h"

enum {
    LISTEN = CLIENT_ROWS,
    INPUT,
    CHDIR,
    FIRST_RUN_ROW
};

static const struct option_spec OPTIONS[] = {
    CLIENT_OPTIONS,
    [LISTEN] = {"listen", 0, "FILE", NULL,
                "start nothing: write FILE, and wait for `parlens run --dial FILE`"},
    [INPUT] = {"input", 0, "FILE", NULL, "the program's standard input (default: none)"},
    [CHDIR] = {"chdir", 0, "DIR", NULL, "start the job in DIR"},
};

/* A vector that ends with NULL. */
static char **words_for_run(const struct arguments *arguments)
{
    char **words = NULL;
    /* The job writes to a pipe, so it cannot see for itself. A later --color overrides this. */
    if (!arguments->values[CLIENT_JSON] && wants_color("auto", stderr))
        arrput(words, text_copy("--color=always"));
    for (size_t row = FIRST_RUN_ROW; row < arguments->command->option_count; row++) {
        const struct option_spec *option = &arguments->command->options[row];
        FOR_EACH (value, arguments->lists[row]) {
            if (!text_equal(option->name, "color") || !text_equal(*value, "auto"))
                arrput(words, text_format("--%s%s%s", option->name, option->value_name ? "=" : "", *value));
        }
    }
    arrput(words, text_copy("--"));
    for (char *const *word = arguments->operands; *word; word++)
        arrput(words, text_copy(*word));
    arrput(words, NULL);
    return words;
}

static int await_job(const struct arguments *arguments, struct console_plan *plan)
{
    if (arguments->operand_count > 0)
        return usage_error(arguments->command, "--listen starts no program; give it to `parlens run --dial`");
    if (!arguments->values[LISTEN][0])
        return usage_error(arguments->command, "--listen takes the name of a file to write");
    for (size_t row = INPUT; row < arguments->command->option_count; row++) {
        if (arguments->lists[row])
            return usage_error(arguments->command, "--listen starts no program, so --%s has no use",
                               arguments->command->options[row].name);
    }
    plan->link.way = LINK_LISTEN;
    plan->link.contact_path = arguments->values[LISTEN];
    return console_run(plan);
}

static int debug(const struct arguments *arguments)
{
    struct console_plan plan;
    if (!parse_client_options(arguments, &plan))
        return EXIT_USAGE;
    if (arguments->values[LISTEN])
        return await_job(arguments, &plan);
    if (arguments->operand_count == 0)
        return usage_error(arguments->command, "name the program to debug");
    char **words = words_for_run(arguments);
    plan.link.way = LINK_LAUNCH;
    plan.link.run_words = words;
    plan.link.folder = arguments->values[CHDIR];
    plan.link.input_path = arguments->values[INPUT];
    int status = console_run(&plan);
    texts_free(words);
    return status;
}

const struct command DEBUG_COMMAND = {
    .name = "debug",
    .operands = "[--] PROGRAM [ARG...]",
    .summary = "Run an MPI or LuNA program under the debugger, with one console for all ranks",
    .details =
        "Examples:\n"
        "  parlens debug -n 4 program.fa\n"
        "  parlens debug --batch commands.txt -- mpiexec -n 4 ./app\n"
        "  parlens debug --ssh login1 --chdir work -n 4 ./app\n"
        "  parlens debug --listen contact\n\n"
        "The ranks wait for `start`, and `help` lists the commands. At the end of the commands the job is\n"
        "ended, unless you `detach` or use --json.\n" CLIENT_EXIT_STATUS,
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .lender = &RUN_COMMAND,
    .declined_options = " dial build-only ",
    .passes_rest_on = true,
    .run = debug,
};
