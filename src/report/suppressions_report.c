/* A suppression file that accepts every finding of a run. */
#include "base/containers.h"
#include "base/text.h"
#include "report/report.h"

/* A finding that is suppressed already keeps its rule, which may be broader. */
static char *rule_for(const struct finding *finding)
{
    if (finding->suppressed_by.text)
        return text_copy(finding->suppressed_by.text);
    return text_format("fingerprint=%s", finding->fingerprint);
}

static void print_rules(FILE *out, const struct finding *findings, char ***printed)
{
    FOR_EACH (finding, findings) {
        char *rule = rule_for(finding);
        ptrdiff_t known = arrlen(*printed);
        sentences_add(printed, "%s", rule);
        if (arrlen(*printed) > known) {
            char *where =
                frame_describe(finding->locations ? &finding->locations[0].place : &(struct frame){0});
            fprintf(out, "\n# %s[%s] %s: %s\n%s\n", finding->severity, finding->id, where, finding->message,
                    rule);
            free(where);
        }
        free(rule);
    }
}

void report_suppressions(FILE *out, const struct diagnosis *diagnosis, struct report_style style)
{
    (void)style;
    fputs("# Findings that `parlens run --suppressions FILE` sets aside. A rule is a line of terms that must "
          "all\n"
          "# match: id=, fingerprint=, function=, file=, library=. All but a fingerprint may be globs.\n",
          out);
    char **printed = NULL;
    print_rules(out, diagnosis->suppressed, &printed);
    print_rules(out, diagnosis->findings, &printed);
    texts_free(printed);
}
