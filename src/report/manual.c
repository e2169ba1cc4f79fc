#include "report/manual.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

char *manual_text(const struct finding_kind *kind)
{
    char *text =
        text_format("%s[%s]: %s\n\n%s\nExample:\n", kind->severity, kind->id, kind->summary, kind->meaning);
    for (const char *line = kind->example; *line;) {
        int length = (int)strcspn(line, "\n");
        text_append(&text, "%s%.*s\n", length ? "    " : "", length, line);
        line += length + (line[length] == '\n');
    }
    text_append(&text, "\n%s", kind->remedy);
    if (kind->limits)
        text_append(&text, "\nLimits:\n%s", kind->limits);
    return text;
}

char *manual_markdown(const struct finding_kind *kind)
{
    char *text = text_format("## %s\n\n**%s**: %s.\n\n%s\n```c\n%s```\n\n**Fix.** %s", kind->id,
                             kind->severity, kind->summary, kind->meaning, kind->example, kind->remedy);
    if (kind->limits)
        text_append(&text, "\n**Limits.** %s", kind->limits);
    return text;
}

char *manual_text_list(void)
{
    char *text = NULL;
    for (const struct finding_kind *kind = FINDING_KINDS; kind < FINDING_KINDS + FINDING_ID_COUNT; kind++)
        text_append(&text, "%-24s%-9s%s\n", kind->id, kind->severity, kind->summary);
    return text;
}

char *manual_markdown_page(void)
{
    char *page = text_copy(
        "<!-- Edit src/analysis/catalogue.c, then run: parlens explain --format markdown >docs/checks.md "
        "-->\n"
        "# Checks\n\n"
        "An error breaks the rules of MPI or of dataflow, or keeps the job from finishing, and is reported "
        "only\n"
        "when it is proven. A warning is legal or unproven, but a hazard.\n"
        "`parlens explain ID` prints the same texts.\n\n"
        "| id | severity | reported when |\n"
        "| --- | --- | --- |\n");
    const struct finding_kind *end = FINDING_KINDS + FINDING_ID_COUNT;
    for (const struct finding_kind *kind = FINDING_KINDS; kind < end; kind++)
        text_append(&page, "| [`%s`](#%s) | %s | %s |\n", kind->id, kind->id, kind->severity, kind->summary);
    for (const struct finding_kind *kind = FINDING_KINDS; kind < end; kind++) {
        char *section = manual_markdown(kind);
        text_append(&page, "\n%s", section);
        free(section);
    }
    return page;
}
