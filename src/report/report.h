/* The views of a diagnosis. A new one is a file and a row in report.c. */
#pragma once

#include <stdio.h>

#include "analysis/diagnosis.h"

struct report_style {
    bool uses_color;
    const char *source_root; /* see source_root.h; only for the views that CI services read */
};

typedef void report_writer(FILE *out, const struct diagnosis *diagnosis, struct report_style style);

struct report_format {
    const char *name;
    report_writer *write;
};

/* Ends with a row whose name is NULL. The first is the default. */
extern const struct report_format REPORT_FORMATS[];

report_writer report_text;
report_writer report_sarif;
report_writer report_junit;
report_writer report_suppressions;

/* The findings alone, for a job that is still running. */
report_writer report_text_findings;

/* Parts of the text report, without colour. The caller frees them. */
char *report_finding_text(const struct finding *finding);
char *report_ending_text(const struct diagnosis *diagnosis);
