/* The log of a job that never ran. Its nodes report in a changing order, each with a few steps of its ranks,
 * which are up to a step apart. */
#pragma once

#include "log/batch.h"
#include "patterns.h"

struct job_script {
    const struct pattern *pattern;
    const struct finale *finale;
    int ranks; /* at least 2 */
    int steps;
};

/* The batch is valid until it returns. */
typedef void batch_taker(void *context, enum lane lane, const struct batch *batch);

void imagine_job(const struct job_script *script, batch_taker *take, void *context);
