/* The catalogue as prose: for `parlens explain`, docs/checks.md and the rules of a SARIF log. The caller
 * frees every result. */
#pragma once

#include "analysis/catalogue.h"

char *manual_text(const struct finding_kind *kind);
char *manual_markdown(const struct finding_kind *kind);

/* A line for each kind. */
char *manual_text_list(void);

/* The whole of docs/checks.md. */
char *manual_markdown_page(void);
