/* When to ask for a job's time limit, which can be changed while it runs, and when to report before it. All
 * times are seconds of the calendar. */
#pragma once

#include <stdbool.h>
#include <time.h>

struct time_limit {
    time_t start;
    time_t end; /* 0 for none, or if it is unknown */
    time_t last_question;
    bool is_reported;
};

struct time_limit time_limit_start(time_t now, time_t end);

/* These two say whether that is due now, and then count it as done. A report is for the caller to make only
 * just after a question, answered or not. */
bool time_limit_claim_question(struct time_limit *limit, time_t now);
bool time_limit_claim_report(struct time_limit *limit, time_t now);

/* Takes an answer. Returns true if a report has been made too early for the new end. */
bool time_limit_move(struct time_limit *limit, time_t now, time_t end);
