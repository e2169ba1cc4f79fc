#include "model/history_replay.h"

#include "base/text.h"
#include "log/segments.h"
#include "model/checkpoint/checkpoint.h"
#include "model/checkpoint/findings.h"
#include "model/mpi/history/foresight.h"
#include "model/mpi/history/pending.h"
#include "model/mpi/history/resume.h"

struct history_replay {
    struct replay *live;
    char *log_path;
    struct summary saved; /* at the start of its segment */
    bool run_is_over;

    struct replay *past; /* NULL until it is needed, and if it cannot be had */
    struct foresight *foresight;
    struct warm_up *warm_up;
    struct event_reader *reader;
    uint64_t progress;
    bool is_stuck; /* on a segment that cannot be read any further */
};

static bool feed_plainly(void *replay, const struct process *process)
{
    return replay_backlogs(replay, process);
}

struct replay *replay_history(const struct replay *live, batch_source *next, void *context)
{
    struct replay *replay = replay_create();
    struct history *history = replay->mpi->history =
        history_create(replay->mpi, live->mpi, feed_plainly, replay);
    struct cursor batch;
    while (next(context, &batch) && replay_batch(replay, batch))
        history_advance(history);
    history_finish(history);
    return replay;
}

static bool feed(void *context, const struct process *process)
{
    struct history_replay *history = context;
    if (history->warm_up)
        warm_up_follow(&history->warm_up);
    return replay_backlogs(history->past, process);
}

static struct event_reader *open_segment(const struct history_replay *history, uint64_t number)
{
    struct error err;
    char *path = segment_path(history->log_path, number);
    struct event_reader *reader = event_reader_open(path, &err);
    free(path);
    return reader;
}

/* Only a history that has finished lets go of all that it holds. */
static void discard_past(struct history_replay *history, bool has_finished)
{
    warm_up_destroy(history->warm_up);
    history->warm_up = NULL;
    if (history->past && !has_finished)
        history_finish(history->past->mpi->history);
    foresight_destroy(history->foresight);
    history->foresight = NULL;
    replay_destroy(history->past);
    history->past = NULL;
    event_reader_destroy(history->reader);
    history->reader = NULL;
    history->progress = 0;
    history->is_stuck = false;
}

static struct replay *starting_point(const struct history_replay *history)
{
    if (history->saved.segment == FIRST_SEGMENT)
        return replay_create();
    uint8_t *checkpoint = history->saved.is_complete
                              ? checkpoint_of(history->live)
                              : event_reader_preface(history->reader, PREFACE_CHECKPOINT);
    struct replay *replay = replay_from_checkpoint(checkpoint);
    arrfree(checkpoint);
    return replay;
}

static bool start(struct history_replay *history)
{
    history->reader = open_segment(history, history->saved.segment);
    history->past = history->reader || history->saved.is_complete ? starting_point(history) : NULL;
    if (!history->past)
        return false;
    struct mpi_model *model = history->past->mpi;
    model->history = history_create(model, history->live->mpi, feed, history);
    history->foresight = foresight_create(model, history->live->mpi);
    history_admit_all(model);
    foresight_note_jobs(history->foresight);
    if (history->saved.findings && !history_findings_restore(history->past, history->saved.findings)) {
        discard_past(history, true);
        return false;
    }
    if (history->saved.segment != FIRST_SEGMENT && !history->saved.is_complete) {
        history->warm_up = history_resume(model);
        history->saved.was_resumed = true;
    }
    return true;
}

static bool has_only_tasks(const struct history_replay *history)
{
    return history->live->tasks->ranks && !history->live->mpi->processes;
}

/* Returns whether there is a replay whose findings can be trusted. */
static bool make_ready(struct history_replay *history)
{
    if (has_only_tasks(history))
        return false;
    if (history->past && !foresight_update(history->foresight, history->run_is_over))
        discard_past(history, false);
    if (!history->past && !history->is_stuck)
        history->is_stuck = !start(history);
    return history->past != NULL;
}

struct history_replay *history_replay_open(struct replay *live, const char *log_path, struct summary start)
{
    struct history_replay *history = NEW(struct history_replay);
    *history = (struct history_replay){.live = live, .log_path = text_copy(log_path), .saved = start};
    return history;
}

void history_replay_close(struct history_replay *history)
{
    if (!history)
        return;
    discard_past(history, history->run_is_over);
    arrfree(history->saved.findings);
    free(history->log_path);
    free(history);
}

static void advance(struct history_replay *history)
{
    history_advance(history->past->mpi->history);
    foresight_note_jobs(history->foresight);
    warm_up_follow(&history->warm_up);
}

/* Ranks that wait for others have put off a part of their logs. */
static void read_all_backlogs(struct history_replay *history)
{
    for (ptrdiff_t i = 0; i < arrlen(history->past->mpi->processes); i++) {
        struct mpi_process *process = history->past->mpi->processes[i];
        do
            process->is_sated = false;
        while (replay_backlogs(history->past, process->process));
    }
    advance(history);
}

static void save_findings(struct history_replay *history)
{
    arrfree(history->saved.findings);
    history->saved.findings = history_findings_of(history->past);
}

/* What is not saved here is lost if the history has to start again. */
static void close_segment(struct history_replay *history)
{
    read_all_backlogs(history);
    history_finish_ended_jobs(history->past->mpi->history);
    save_findings(history);
    foresight_forget_passed(history->foresight);
}

static bool enter_next_segment(struct history_replay *history)
{
    struct event_reader *next = open_segment(history, history->saved.segment + 1);
    if (!next)
        return false;
    event_reader_destroy(history->reader);
    history->reader = next;
    history->progress = 0;
    history->saved.segment++;
    close_segment(history);
    return true;
}

static bool next_batch(struct history_replay *history, struct cursor *batch)
{
    if (!make_ready(history) || history->is_stuck)
        return false;
    enum read_result result = READ_END;
    do
        result = event_reader_next(history->reader, LANE_EVENTS, batch);
    while (result == READ_END && enter_next_segment(history));
    history->is_stuck = result != READ_BLOCK && result != READ_END;
    return result == READ_BLOCK;
}

static uint64_t take_batch(struct history_replay *history, struct cursor batch)
{
    uint64_t size = (uint64_t)(batch.end - batch.at);
    history->progress += size;
    history->is_stuck = !replay_batch(history->past, batch);
    advance(history);
    return size;
}

uint64_t history_replay_step(struct history_replay *history)
{
    struct cursor batch;
    return next_batch(history, &batch) ? take_batch(history, batch) : 0;
}

uint64_t history_replay_progress(const struct history_replay *history)
{
    return history->progress;
}

void history_replay_skip(struct history_replay *history, uint64_t calls)
{
    if (make_ready(history)) {
        close_segment(history);
        uint64_t taken = run_call_count(history->past->run);
        history->saved.unchecked_calls += calls > taken ? calls - taken : 0;
    } else if (!has_only_tasks(history)) {
        history->saved.unchecked_calls = calls;
    }
    history->saved.segment++;
    discard_past(history, false);
}

bool history_replay_shows_doom(struct history_replay *history, ptrdiff_t job_index)
{
    if (!history->past || history->is_stuck)
        return false;
    read_all_backlogs(history);
    struct job *const *jobs = history->past->mpi->jobs;
    return job_index < arrlen(jobs) && history_shows_blocked_collective(jobs[job_index]);
}

struct finished_history history_replay_finish(struct history_replay *history, uint64_t most_bytes)
{
    history->run_is_over = true;
    if (history->saved.is_complete) {
        make_ready(history);
        return (struct finished_history){.past = history->past};
    }
    bool is_cut_short = false;
    struct cursor batch;
    for (uint64_t taken = 0; !is_cut_short && next_batch(history, &batch);) {
        is_cut_short = taken > most_bytes;
        taken += is_cut_short ? 0 : take_batch(history, batch);
    }
    if (!history->past)
        return (struct finished_history){0};
    history_finish(history->past->mpi->history);
    warm_up_follow(&history->warm_up);
    if (!is_cut_short && !history->is_stuck && history->saved.segment != FIRST_SEGMENT) {
        save_findings(history);
        history->saved.is_complete = true;
    }
    return (struct finished_history){history->past, is_cut_short};
}

struct summary *history_replay_summary(struct history_replay *history)
{
    return &history->saved;
}
