#include "lang/luna/lint/lint.h"

#include "base/containers.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "cli/luna_source.h"
#include "cli/output.h"
#include "lang/luna/syntax/front_end.h"

enum {
    FORMAT,
    OUTPUT,
    DEFINE,
    FAIL_ON,
    SUPPRESSIONS,
    SOURCE_ROOT,
    COLOR
};

static const struct option_spec OPTIONS[] = {
    [FORMAT] = {"format", 0, "text|json|sarif|junit|suppressions", "text", "the form of the report"},
    [OUTPUT] = {"output", 'o', "FILE", NULL, "write to FILE and not to standard output"},
    [DEFINE] = DEFINE_OPTION,
    [FAIL_ON] = {"fail-on", 0, "error|warning|advice|never", "error",
                 "the mildest severity that gives status 66"},
    [SUPPRESSIONS] = {"suppressions", 0, "FILE", NULL, "accept the findings that the rules in FILE match"},
    [SOURCE_ROOT] = {"source-root", 0, "DIR", NULL,
                     "make SARIF and JUnit paths relative to DIR (default: this checkout)"},
    [COLOR] = COLOR_OPTION,
};

static int judge(const struct arguments *arguments, const struct luna_program *program,
                 const struct policy *policy)
{
    struct diagnosis *diagnosis = luna_lint(program);
    arrput(diagnosis->command, text_printable(arguments->operands[0]));
    policy_apply(policy, diagnosis);
    const char *const *values = arguments->values;
    int status = output_report(diagnosis, (struct report_options){values[FORMAT], values[OUTPUT],
                                                                  values[SOURCE_ROOT], values[COLOR]});
    FOR_EACH (finding, diagnosis->findings) {
        if (status == 0 && finding_reaches(finding, diagnosis->fail_on))
            status = EXIT_FOUND_ERROR;
    }
    diagnosis_destroy(diagnosis);
    return status;
}

static int lint(const struct arguments *arguments)
{
    struct policy policy = {0};
    if (!read_suppressions(arguments->values[SUPPRESSIONS], &policy))
        return EXIT_USAGE;
    policy.fail_on = threshold_named(arguments->values[FAIL_ON]);
    int status = 0;
    struct luna_program *program = luna_source_load(arguments, DEFINE, arguments->values[OUTPUT], &status);
    if (program) {
        status = judge(arguments, program, &policy);
        luna_program_free(program);
    }
    policy_free(&policy);
    return status;
}

const struct command LINT_COMMAND = {
    .name = "lint",
    .operands = "PROGRAM.fa",
    .summary = "Check the text of a LuNA program, without running it",
    .details =
        "It finds fragments that are never written, written twice or never read, unused names, constant\n"
        "conditions, endless recursion and wrong arguments. An error means that no run can succeed.\n"
        "`parlens run` makes the same checks before each start.\n\n"
        "Exit status: 66 for a finding at or above --fail-on; 125 if the program cannot be read; else 0.\n",
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .run = lint,
};
