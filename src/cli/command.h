/* A subcommand. Each option is declared once, in a row that both the parser and the help read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "analysis/policy.h"

struct option_spec {
    const char *name;
    char letter;            /* 0 for none */
    const char *value_name; /* NULL for a flag; choices are listed with '|' between them */
    const char *fallback;   /* the value if it is not given; may be NULL */
    const char *help;
};

enum {
    MAX_OPTIONS = 48
};

struct arguments {
    const struct command *command;
    const char *values[MAX_OPTIONS]; /* by row; "" for a flag that is given */
    const char **lists[MAX_OPTIONS]; /* by row, a vector of all the values that were given */
    char **operands;                 /* ends with NULL */
    int operand_count;
};

struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *details; /* may be NULL */
    const struct option_spec *options;
    size_t option_count;
    const struct command *lender; /* whose options follow its own; may be NULL */
    const char *declined_options; /* those of the lender's that do not, each between spaces */
    bool passes_rest_on;          /* options end at the first operand */
    int (*run)(const struct arguments *arguments);
};

extern const struct command RUN_COMMAND, REPORT_COMMAND, ATTACH_COMMAND, EXPLAIN_COMMAND, PROBE_COMMAND,
    DOCTOR_COMMAND, LINT_COMMAND, XREF_COMMAND, DEBUG_COMMAND, DAP_COMMAND;

/* Parlens starts them itself, so no help lists them. */
extern const struct command NODE_AGENT, DEBUG_RELAY;

#define COLOR_OPTION                                                            \
    {                                                                           \
        "color", 0, "auto|always|never", "auto",                                \
            "colour the text; auto means on a terminal, unless NO_COLOR is set" \
    }

#define DEFINE_OPTION                                                          \
    {                                                                          \
        "define", 'D', "NAME[=TEXT]", NULL, "define a macro of a LuNA program" \
    }

/* Parses the words after the subcommand's name, which is words[0], and runs it. */
int command_main(const struct command *command, int count, char **words);
void command_print_help(const struct command *command);

/* Says what is wrong and where the help is. Returns EXIT_USAGE. `command` may be NULL. */
int usage_error(const struct command *command, const char *format, ...) __attribute__((format(printf, 2, 3)));

bool wants_color(const char *color_value, FILE *out);

/* Says what is wrong if the file cannot be used, and leaves `policy` empty. `path` may be NULL. */
bool read_suppressions(const char *path, struct policy *policy);
