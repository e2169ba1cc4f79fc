#include "cli/command.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/error.h"
#include "base/exit_status.h"
#include "base/spelling.h"
#include "base/text.h"

enum {
    FIRST_ROW_CODE = 256,
    HELP_COLUMN = 30,
    KEEP_GOING = -1
};

int usage_error(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *problem = text_format_list(format, arguments);
    va_end(arguments);
    tell_user("%s; see `parlens %s%s--help`", problem, command ? command->name : "", command ? " " : "");
    free(problem);
    return EXIT_USAGE;
}

bool wants_color(const char *color_value, FILE *out)
{
    if (strcmp(color_value, "auto") != 0)
        return strcmp(color_value, "always") == 0;
    const char *no_color = getenv("NO_COLOR");
    return isatty(fileno(out)) && !(no_color && no_color[0]) && !text_equal(getenv("TERM"), "dumb");
}

bool read_suppressions(const char *path, struct policy *policy)
{
    struct error err;
    if (!path || policy_read_suppressions(policy, path, &err) == 0)
        return true;
    tell_user("%s", err.text);
    policy_free(policy);
    return false;
}

static void print_option(const struct option_spec *option)
{
    int width = option->letter ? printf("  -%c, --%s", option->letter, option->name)
                               : printf("      --%s", option->name);
    if (option->value_name)
        width += printf(" %s", option->value_name);
    if (width >= HELP_COLUMN)
        width = printf("\n") - 1;
    printf("%*s%s", HELP_COLUMN - width, "", option->help);
    if (option->fallback)
        printf(" (default: %s)", option->fallback);
    printf("\n");
}

/* A copy whose options, which `rows` holds, include those that it borrows. */
static struct command with_all_options(const struct command *command, struct option_spec rows[MAX_OPTIONS])
{
    struct command whole = *command;
    if (!command->lender)
        return whole;
    memcpy(rows, command->options, command->option_count * sizeof *rows);
    for (size_t row = 0; row < command->lender->option_count; row++) {
        char *name = text_format(" %s ", command->lender->options[row].name);
        if (!strstr(command->declined_options, name))
            rows[whole.option_count++] = command->lender->options[row];
        free(name);
    }
    whole.options = rows;
    whole.lender = NULL;
    return whole;
}

static void print_help(const struct command *command)
{
    printf("Usage: parlens %s%s%s%s\n\n%s.\n\nOptions:\n", command->name,
           command->option_count ? " [OPTIONS]" : "", command->operands[0] ? " " : "", command->operands,
           command->summary);
    for (size_t row = 0; row < command->option_count; row++)
        print_option(&command->options[row]);
    print_option(&(struct option_spec){.name = "help", .letter = 'h', .help = "show this help"});
    if (command->details)
        printf("\n%s", command->details);
}

void command_print_help(const struct command *command)
{
    struct option_spec rows[MAX_OPTIONS];
    struct command whole = with_all_options(command, rows);
    print_help(&whole);
}

static bool is_allowed(const struct option_spec *option, const char *value)
{
    if (!option->value_name || !strchr(option->value_name, '|'))
        return true;
    char *choices = text_format("|%s|", option->value_name);
    char *wanted = text_format("|%s|", value);
    bool found = !strchr(value, '|') && strstr(choices, wanted);
    free(choices);
    free(wanted);
    return found;
}

static int reject_option(const struct command *command, const char *word)
{
    if (optopt > 0 && optopt < FIRST_ROW_CODE)
        return usage_error(command, "unknown option -%c", optopt);
    if (optopt)
        return usage_error(command, "%s takes no value", word);
    char *name = text_copy(word + strspn(word, "-"));
    name[strcspn(name, "=")] = '\0';
    struct guess meant = {.typed = name};
    for (size_t row = 0; row < command->option_count; row++)
        guess_offer(&meant, command->options[row].name);
    free(name);
    if (meant.best)
        return usage_error(command, "unknown option %s (did you mean --%s?)", word, meant.best);
    return usage_error(command, "unknown option %s", word);
}

/* Returns an exit status, or KEEP_GOING. */
static int take_option(struct arguments *arguments, int code, const char *word)
{
    const struct command *command = arguments->command;
    if (code == 'h') {
        print_help(command);
        return 0;
    }
    if (code == ':')
        return usage_error(command, "%s needs a value", word);
    for (size_t row = 0; row < command->option_count; row++) {
        const struct option_spec *option = &command->options[row];
        if (code != FIRST_ROW_CODE + (int)row && code != option->letter)
            continue;
        arguments->values[row] = option->value_name ? optarg : "";
        arrput(arguments->lists[row], arguments->values[row]);
        if (!is_allowed(option, optarg))
            return usage_error(command, "--%s takes %s, not '%s'", option->name, option->value_name, optarg);
        return KEEP_GOING;
    }
    return reject_option(command, word);
}

static int parse_and_run(const struct command *command, int count, char **words)
{
    struct arguments arguments = {.command = command};
    struct option long_options[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char *letters = text_copy(command->passes_rest_on ? "+:h" : ":h");
    for (size_t row = 0; row < command->option_count; row++) {
        const struct option_spec *option = &command->options[row];
        long_options[row + 1] =
            (struct option){option->name, option->value_name ? required_argument : no_argument, NULL,
                            FIRST_ROW_CODE + (int)row};
        if (option->letter)
            text_append(&letters, "%c%s", option->letter, option->value_name ? ":" : "");
        arguments.values[row] = option->fallback;
    }
    int status = KEEP_GOING;
    for (int code = 0;
         status == KEEP_GOING && (code = getopt_long(count, words, letters, long_options, NULL)) != -1;)
        status = take_option(&arguments, code, words[optind - 1]);
    free(letters);
    arguments.operands = words + optind;
    arguments.operand_count = count - optind;
    if (status == KEEP_GOING)
        status = command->run(&arguments);
    for (size_t row = 0; row < command->option_count; row++)
        arrfree(arguments.lists[row]);
    return status;
}

int command_main(const struct command *command, int count, char **words)
{
    struct option_spec rows[MAX_OPTIONS];
    struct command whole = with_all_options(command, rows);
    return parse_and_run(&whole, count, words);
}
