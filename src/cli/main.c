#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "base/exit_status.h"
#include "base/memory.h"
#include "base/spelling.h"
#include "cli/command.h"

static int show_help(const struct arguments *arguments);

static const struct command HELP_COMMAND = {
    .name = "help", .operands = "[COMMAND]", .summary = "Show how to use a command", .run = show_help};

static const struct command *const COMMANDS[] = {
    &RUN_COMMAND,  &REPORT_COMMAND,  &DEBUG_COMMAND, &ATTACH_COMMAND, &DAP_COMMAND, &LINT_COMMAND,
    &XREF_COMMAND, &EXPLAIN_COMMAND, &PROBE_COMMAND, &DOCTOR_COMMAND, &HELP_COMMAND};

static const struct command *const UNLISTED_COMMANDS[] = {&NODE_AGENT, &DEBUG_RELAY};

static void print_overview(FILE *out)
{
    fputs("Usage: parlens COMMAND [OPTIONS]\n\n"
          "Parlens tells you why an MPI program hangs or is wrong, down to the rank and the source line.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        fprintf(out, "  %-10s%s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\nOptions:\n"
          "  -h, --help     show this help\n"
          "      --version  show the version\n\n"
          "To start: parlens run -n 4 ./app\n",
          out);
}

/* Says what is wrong if there is none. */
static const struct command *find_command(const char *name)
{
    struct guess meant = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(COMMANDS[i]->name, name) == 0)
            return COMMANDS[i];
        guess_offer(&meant, COMMANDS[i]->name);
    }
    if (meant.best)
        usage_error(NULL, "unknown command '%s' (did you mean '%s'?)", name, meant.best);
    else
        usage_error(NULL, "unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
    return NULL;
}

static int show_help(const struct arguments *arguments)
{
    if (arguments->operand_count == 0) {
        print_overview(stdout);
        return 0;
    }
    const struct command *command = find_command(arguments->operands[0]);
    if (command)
        command_print_help(command);
    return command ? 0 : EXIT_USAGE;
}

static int dispatch(int count, char **words)
{
    if (count < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0) {
        print_overview(stdout);
        return 0;
    }
    if (strcmp(words[1], "--version") == 0) {
        puts("parlens " PARLENS_VERSION);
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(UNLISTED_COMMANDS); i++) {
        if (strcmp(words[1], UNLISTED_COMMANDS[i]->name) == 0)
            return command_main(UNLISTED_COMMANDS[i], count - 1, words + 1);
    }
    const struct command *command = find_command(words[1]);
    return command ? command_main(command, count - 1, words + 1) : EXIT_USAGE;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        tell_user("cannot write to standard output: %s", strerror(errno));
        return EXIT_PARLENS_FAILED;
    }
    return status;
}
