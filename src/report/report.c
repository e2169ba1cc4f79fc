#include "report/report.h"

#include "analysis/diagnosis_json.h"

static void report_json(FILE *out, const struct diagnosis *diagnosis, struct report_style style)
{
    (void)style;
    json_t *document = diagnosis_to_json(diagnosis);
    json_dumpf(document, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(document);
}

const struct report_format REPORT_FORMATS[] = {
    {"text", report_text},
    {"json", report_json},
    {"sarif", report_sarif},
    {"junit", report_junit},
    {"suppressions", report_suppressions},
    {NULL, NULL},
};
