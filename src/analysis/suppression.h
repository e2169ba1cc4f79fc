/* One line of a suppression file: KEY=PATTERN terms that must all match a finding. docs/ci.md has the
 * syntax. */
#pragma once

#include "analysis/diagnosis.h"
#include "base/error.h"

struct term;

struct suppression {
    struct rule_origin origin;
    struct term *terms; /* a vector; empty for a blank line or a comment */
};

/* `text` is a printable line. The caller frees `rule`, also after a failure. */
int suppression_parse(struct suppression *rule, const char *file, int line, const char *text,
                      struct error *err);
void suppression_free(struct suppression *rule);

/* The finding must have its fingerprint. */
bool suppression_matches(const struct suppression *rule, const struct finding *finding);
