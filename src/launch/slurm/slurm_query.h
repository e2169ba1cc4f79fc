/* Asks squeue about one job. The controller may be slow or down, so nothing here waits for it. */
#pragma once

#include <time.h>

#include "launch/process_tree.h"
#include "log/system_word.h"

struct slurm_answer {
    enum system_word word; /* WORD_JOB_GOES_ON or why it ended; WORD_NONE if Slurm did not say */
    time_t end_time;       /* 0 if it has no limit */
};

struct slurm_query {
    uint32_t job; /* 0 unless a question is open */
    struct identified_process squeue;
    int output;
    char *text;
    uint64_t start_ms;
};

/* Drops the question that is open, if any. squeue is a child of this process, which must reap it. */
void slurm_query_start(struct slurm_query *query, uint32_t job);

/* Returns true once for each question: when squeue has answered, failed, or taken too long. */
bool slurm_query_finish(struct slurm_query *query, struct slurm_answer *answer);

void slurm_query_drop(struct slurm_query *query);

/* Reads lines of the form "JOB|END|STATE|REASON". */
struct slurm_answer slurm_answer_parse(const char *text, uint32_t job);
