/* What the user makes of findings: which are accepted, and which of the rest fail the run. A run directory
 * keeps it, so that a later report agrees with what the run printed. */
#pragma once

#include "analysis/suppression.h"

/* All zeroes is the default: nothing is suppressed, and errors fail the run. */
struct policy {
    enum threshold fail_on;
    struct suppression *rules; /* a vector */
};

void policy_free(struct policy *policy);

/* Replaces the rules with those of a suppression file. */
int policy_read_suppressions(struct policy *policy, const char *path, struct error *err);

/* The default policy needs no file. After a failure to load, `policy` is the default. */
int policy_save(const struct policy *policy, const char *run_path, struct error *err);
int policy_load(struct policy *policy, const char *run_path, struct error *err);

/* Makes a diagnosis ready to be shown: gives the findings their fingerprints, puts the gravest first, and
 * sets the suppressed ones aside. Call it once. */
void policy_apply(const struct policy *policy, struct diagnosis *diagnosis);
