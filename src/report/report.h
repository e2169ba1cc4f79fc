/* The views of a diagnosis. A new one is a file and a row in report.c. */
#pragma once

#include <stdio.h>

#include "analysis/diagnosis.h"

struct report_style {
    bool uses_color;
};

typedef void report_writer(FILE *out, const struct diagnosis *diagnosis, struct report_style style);

struct report_format {
    const char *name;
    report_writer *write;
};

/* Ends with a row whose name is NULL. The first is the default. */
extern const struct report_format REPORT_FORMATS[];

report_writer report_text;

/* The findings alone, for a job that is still running. */
report_writer report_text_findings;
