#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/spelling.h"
#include "cli/command.h"
#include "report/manual.h"

enum {
    FORMAT
};

static const struct option_spec OPTIONS[] = {
    [FORMAT] = {"format", 0, "text|markdown", "text", "markdown without an id describes every finding"},
};

static int reject_id(const struct command *command, const char *id)
{
    struct guess meant = {.typed = id};
    for (size_t i = 0; i < FINDING_ID_COUNT; i++)
        guess_offer(&meant, FINDING_KINDS[i].id);
    if (meant.best)
        return usage_error(command, "no finding is called '%s' (did you mean '%s'?)", id, meant.best);
    return usage_error(command, "no finding is called '%s'; `parlens explain` lists them", id);
}

static int explain(const struct arguments *arguments)
{
    if (arguments->operand_count > 1)
        return usage_error(arguments->command, "name one finding id");
    const char *id = arguments->operands[0];
    const struct finding_kind *kind = id ? finding_kind_named(id) : NULL;
    if (id && !kind)
        return reject_id(arguments->command, id);
    char *text = NULL;
    if (strcmp(arguments->values[FORMAT], "markdown") == 0)
        text = kind ? manual_markdown(kind) : manual_markdown_page();
    else
        text = kind ? manual_text(kind) : manual_text_list();
    fputs(text, stdout);
    free(text);
    return 0;
}

const struct command EXPLAIN_COMMAND = {
    .name = "explain",
    .operands = "[FINDING-ID]",
    .summary = "Say what a finding means and how to fix it, or list all findings",
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .run = explain,
};
