#include "base/exit_status.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/output.h"
#include "launch/stored_run.h"

enum {
    FORMAT,
    OUTPUT,
    REANALYSE,
    SUPPRESSIONS,
    SOURCE_ROOT,
    COLOR
};

static const struct option_spec OPTIONS[] = {
    [FORMAT] = {"format", 0, "text|json|sarif|junit|suppressions", "text", "the form of the report"},
    [OUTPUT] = {"output", 'o', "FILE", NULL, "write to FILE and not to standard output"},
    [REANALYSE] = {"reanalyse", 0, NULL, NULL, "compute the findings again from the stored events"},
    [SUPPRESSIONS] = {"suppressions", 0, "FILE", NULL, "use the rules in FILE in place of the run's own"},
    [SOURCE_ROOT] = {"source-root", 0, "DIR", NULL,
                     "make SARIF and JUnit paths relative to DIR (default: this checkout)"},
    [COLOR] = COLOR_OPTION,
};

static int report(const struct arguments *arguments)
{
    if (arguments->operand_count != 1)
        return usage_error(arguments->command, "name one run directory");
    struct policy given = {0};
    if (!read_suppressions(arguments->values[SUPPRESSIONS], &given))
        return EXIT_USAGE;
    struct error err;
    struct diagnosis *diagnosis =
        stored_run_diagnosis(arguments->operands[0], arguments->values[REANALYSE] != NULL,
                             arguments->values[SUPPRESSIONS] ? &given : NULL, &err);
    policy_free(&given);
    if (!diagnosis) {
        tell_user("%s", err.text);
        return EXIT_PARLENS_FAILED;
    }
    const char *const *values = arguments->values;
    int status = output_report(diagnosis, (struct report_options){values[FORMAT], values[OUTPUT],
                                                                  values[SOURCE_ROOT], values[COLOR]});
    diagnosis_destroy(diagnosis);
    return status;
}

const struct command REPORT_COMMAND = {
    .name = "report",
    .operands = "DIR",
    .summary = "Print the findings of a stored run",
    .details = "A run directory holds all that its report needs, so it can be moved to another machine.\n"
               "The exit status is 0 whenever a report was written, whatever it says.\n\n"
               "--format suppressions writes a rule for each finding. A rule is a line of terms that must "
               "all match:\n"
               "id=, fingerprint=, function=, file= and library=, as in: id=resource-leak library=libhdf5*\n",
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .run = report,
};
