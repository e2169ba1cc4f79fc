#include <string.h>

#include "analysis/catalogue.h"
#include "cli/command.h"

static void print_indented(const char *lines)
{
    for (const char *line = lines; *line; line = strchr(line, '\n') + 1)
        printf("    %.*s\n", (int)strcspn(line, "\n"), line);
}

static int explain(const struct arguments *arguments)
{
    if (arguments->operand_count > 1)
        return usage_error(arguments->command, "name one finding id");
    const char *id = arguments->operands[0];
    const char *meant = NULL;
    for (const struct finding_kind *kind = FINDING_KINDS; kind < FINDING_KINDS + FINDING_ID_COUNT; kind++) {
        if (!id) {
            printf("%-21s%-9s%s\n", kind->id, kind->severity, kind->summary);
        } else if (strcmp(id, kind->id) == 0) {
            printf("%s[%s]: %s\n\n%s\nExample:\n", kind->severity, kind->id, kind->summary, kind->meaning);
            print_indented(kind->example);
            printf("\n%s", kind->remedy);
            return 0;
        } else {
            suggest(id, kind->id, &meant);
        }
    }
    if (!id)
        return 0;
    if (meant)
        return usage_error(arguments->command, "no finding is called '%s' (did you mean '%s'?)", id, meant);
    return usage_error(arguments->command, "no finding is called '%s'; `parlens explain` lists them", id);
}

const struct command EXPLAIN_COMMAND = {
    .name = "explain",
    .operands = "[FINDING-ID]",
    .summary = "Say what a finding means and how to fix it, or list all findings",
    .run = explain,
};
