#include "launch/slurm/slurm_query.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "launch/program.h"

enum {
    PATIENCE_MS = 3000,
    PIECE_SIZE = 1024,
    DECIMAL = 10
};

/* While a job is being ended its state is COMPLETING, and only a reason tells more. */
static const struct {
    const char *state_and_reason; /* or the start of them */
    enum system_word word;
} MEANINGS[] = {
    {"RUNNING|", WORD_JOB_GOES_ON},
    {"SUSPENDED|", WORD_JOB_GOES_ON},
    {"COMPLETING|TimeLimit", WORD_TIME_LIMIT},
    {"COMPLETING|NodeDown", WORD_NODE_FAILED},
    {"COMPLETING|OutOfMemory", WORD_JOB_OUT_OF_MEMORY},
    {"COMPLETING|None", WORD_JOB_CANCELLED},
    {"CANCELLED|", WORD_JOB_CANCELLED},
    {"TIMEOUT|", WORD_TIME_LIMIT},
    {"PREEMPTED|", WORD_JOB_PREEMPTED},
    {"NODE_FAIL|", WORD_NODE_FAILED},
    {"OUT_OF_MEMORY|", WORD_JOB_OUT_OF_MEMORY},
};

static enum system_word meaning_of(const char *state_and_reason)
{
    for (size_t i = 0; i < COUNT_OF(MEANINGS); i++) {
        if (text_starts_with(state_and_reason, MEANINGS[i].state_and_reason))
            return MEANINGS[i].word;
    }
    return WORD_NONE;
}

/* The id of an array's or a heterogeneous job's leader also lists the other members. */
struct slurm_answer slurm_answer_parse(const char *text, uint32_t job)
{
    struct slurm_answer answer = {0};
    char *lines = text_copy(text);
    for (char *rest = lines; rest;) {
        char *line = strsep(&rest, "\n");
        const char *id = strsep(&line, "|");
        const char *end = strsep(&line, "|");
        if (line && strtoul(id, NULL, DECIMAL) == job)
            answer = (struct slurm_answer){meaning_of(line), strtol(end, NULL, DECIMAL)};
    }
    free(lines);
    return answer;
}

/* A vector that borrows from the environment. SQUEUE_PARTITION and its kin would hide the job. */
static char **squeue_environment(void)
{
    char **variables = NULL;
    for (char **variable = environ; *variable; variable++) {
        if (!text_starts_with(*variable, "SQUEUE_") && !text_starts_with(*variable, "SLURM_TIME_FORMAT="))
            arrput(variables, *variable);
    }
    arrput(variables, "SLURM_TIME_FORMAT=%s");
    arrput(variables, NULL);
    return variables;
}

void slurm_query_start(struct slurm_query *query, uint32_t job)
{
    slurm_query_drop(query);
    char *jobs = text_format("--jobs=%u", job);
    char *command[] = {"squeue", "--noheader", "--states=all", jobs, "--format=%A|%e|%T|%r", NULL};
    char **variables = squeue_environment();
    *query = (struct slurm_query){.job = job, .start_ms = clock_milliseconds()};
    query->squeue = process_identify(program_start(command, variables, &query->output));
    fcntl(query->output, F_SETFL, O_NONBLOCK);
    arrfree(variables);
    free(jobs);
}

bool slurm_query_finish(struct slurm_query *query, struct slurm_answer *answer)
{
    if (!query->job)
        return false;
    char piece[PIECE_SIZE];
    ssize_t length = 0;
    while ((length = read(query->output, piece, sizeof piece)) > 0)
        text_append(&query->text, "%.*s", (int)length, piece);
    if (length < 0 && errno == EAGAIN && clock_milliseconds() - query->start_ms < PATIENCE_MS)
        return false;
    *answer = slurm_answer_parse(query->text, query->job);
    slurm_query_drop(query);
    return true;
}

void slurm_query_drop(struct slurm_query *query)
{
    if (!query->job)
        return;
    if (process_is_alive(query->squeue))
        kill(query->squeue.pid, SIGKILL);
    close(query->output);
    free(query->text);
    *query = (struct slurm_query){0};
}
