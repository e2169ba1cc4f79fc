#include "analysis/diagnose.h"

#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/assertion_record.h"
#include "analysis/checks.h"
#include "analysis/gaps.h"
#include "analysis/lint_record.h"
#include "analysis/nodes.h"
#include "analysis/places.h"
#include "analysis/standing.h"
#include "analysis/tasks/task_standing.h"
#include "base/containers.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "model/stored_replay.h"

/* Causes come before their consequences: a check passes over a job that an earlier one has explained. */
static check *const CHECKS[] = {
    check_collective_mismatches,
    check_violations,
    check_chance_wildcards,
    check_signatures,
    check_windows,
    check_buffer_types,
    check_lifecycle,
    check_refused_messages,
    check_double_assignments,
    check_unset_outputs,
    check_runaways,
    check_task_hangs,
    check_failures,
    check_deadlocks,
    check_skipped_collectives,
    check_unmatched_messages,
    check_stalls,
    check_potential_deadlocks,
    check_message_races,
    check_leaks,
    check_unused_fragments,
    check_batch_jobs,
    name_programs,
};

static bool loses_a_rank(const struct case_file *file)
{
    FOR_EACH (job, file->mpi->jobs) {
        if (job_lost_process(*job))
            return true;
    }
    FOR_EACH (job, file->task_jobs) {
        if (task_job_lost_rank(job))
            return true;
    }
    return false;
}

static const char *outcome_of(const struct case_file *file)
{
    const struct run *run = file->run;
    if (file->outcome)
        return file->outcome;
    if (run->stop.reason == STOP_TIMEOUT)
        return OUTCOME_TIMEOUT;
    if (run->stop.reason == STOP_HANG && !loses_a_rank(file))
        return OUTCOME_DEADLOCK;
    if (run->stop.reason != STOP_NONE || !run->command_end.happened ||
        WIFSIGNALED(run->command_end.wait_status) || loses_a_rank(file))
        return OUTCOME_KILLED;
    return OUTCOME_FINISHED;
}

static int count_ranks(const struct case_file *file)
{
    int ranks = 0;
    FOR_EACH (job, file->mpi->jobs)
        ranks += (*job)->size;
    FOR_EACH (job, file->task_jobs)
        ranks += job->size;
    /* If MPI_Init never returned, only the launcher has said anything. */
    FOR_EACH (process, ranks ? NULL : file->run->processes) {
        int at_least = (*process)->launch_size > 0 ? (*process)->launch_size : 1;
        ranks = at_least > ranks ? at_least : ranks;
    }
    return ranks;
}

static uint64_t count_fragments(const struct task_model *tasks)
{
    uint64_t fragments = 0;
    FOR_EACH (rank, tasks->ranks) {
        FOR_EACH (worker, (*rank)->workers)
            fragments += (*worker)->stream->entries;
    }
    return fragments;
}

#define HISTORY_CHECKS "type signatures, potential deadlocks, races and window bounds"

static void describe_trimming(char ***gaps, struct summary summary, const char *noun)
{
    if (summary.dropped_calls > 0)
        sentences_add(gaps,
                      "to stay within --max-size, the events of the first %" PRIu64
                      " %s are no longer stored; their findings and totals were kept",
                      summary.dropped_calls, noun);
    if (summary.unchecked_calls > 0)
        sentences_add(gaps,
                      "so as not to hold the job up, " HISTORY_CHECKS " were not checked in %" PRIu64
                      " calls that are no longer stored; `run --thorough` checks all",
                      summary.unchecked_calls);
    if (summary.was_resumed)
        sentences_add(gaps, HISTORY_CHECKS " were checked anew from a checkpoint, so not in the calls that "
                                           "were under way at that moment");
}

struct diagnosis *diagnose(const struct replay *replay, struct history_replay *history,
                           uint64_t history_bytes, struct source_map *sources,
                           const struct run_folder *folder)
{
    struct finished_history finished = history_replay_finish(history, history_bytes);
    struct diagnosis *diagnosis = diagnose_with_history(replay, finished.past, sources, folder);
    if (finished.is_cut_short)
        sentences_add(&diagnosis->gaps,
                      "to save time, " HISTORY_CHECKS " were checked in the first %" PRIu64
                      " calls only; `parlens report --reanalyse` or `run --thorough` checks all",
                      run_call_count(finished.past->run));
    describe_trimming(&diagnosis->gaps, *history_replay_summary(history),
                      replay->mpi->processes ? "calls" : "fragments");
    return diagnosis;
}

struct diagnosis *diagnose_with_history(const struct replay *replay, const struct replay *past,
                                        struct source_map *sources, const struct run_folder *folder)
{
    struct case_file file = case_file_open(replay, sources);
    file.past = past ? past->mpi : NULL;
    struct diagnosis *diagnosis = file.diagnosis;
    for (size_t i = 0; i < COUNT_OF(CHECKS); i++)
        CHECKS[i](&file);

    diagnosis->outcome = text_copy(outcome_of(&file));
    diagnosis->ranks = count_ranks(&file);
    diagnosis->calls = run_call_count(replay->run);
    diagnosis->fragments = count_fragments(replay->tasks);
    diagnosis->has_dataflow = replay->tasks->ranks != NULL;
    FOR_EACH (word, folder->command)
        arrput(diagnosis->command, text_copy(*word));
    if (replay->run->command_end.happened && replay->run->stop.reason == STOP_NONE)
        diagnosis->exit_status = shell_status(replay->run->command_end.wait_status);
    if (strcmp(diagnosis->outcome, OUTCOME_FINISHED) != 0) {
        describe_standing(&file);
        describe_task_standing(&file);
    }
    if (!replay->run->command_end.happened && replay->run->stop.reason == STOP_NONE)
        sentences_add(&diagnosis->gaps,
                      "the record ends before the run did: the run is still going, or was cut off");
    describe_gaps(&file, folder->requested_ranks);
    describe_task_gaps(&file);
    place_hung_ranks(&file);
    describe_hints(&file);
    diagnosis = case_file_close(&file);
    lint_record_merge(diagnosis, folder);
    assertion_record_merge(diagnosis, folder);
    return diagnosis;
}

struct diagnosis *diagnose_so_far(const struct replay *replay, struct source_map *sources)
{
    struct case_file file = case_file_open(replay, sources);
    file.calls_may_return = true;
    for (size_t i = 0; i < COUNT_OF(CHECKS); i++)
        CHECKS[i](&file);
    file.diagnosis->outcome = text_copy(outcome_of(&file));
    return case_file_close(&file);
}

struct diagnosis *diagnose_stalls(const struct replay *replay, struct source_map *sources)
{
    struct case_file file = case_file_open(replay, sources);
    file.is_live = true;
    check_stalls(&file);
    place_hung_ranks(&file);
    return case_file_close(&file);
}

void resolve_all_sites(const struct replay *replay, struct source_map *sources)
{
    struct case_file file = case_file_open(replay, sources);
    for (ptrdiff_t i = 0; i < shlen(replay->run->sites); i++)
        place_of(&file, replay->run->sites[i].value);
    diagnosis_destroy(case_file_close(&file));
}

/* Only a sound manifest vouches that a directory without readable events is a run at all. */
static int replay_events(struct stored_replay *stored, const struct run_folder *folder, struct error *damage,
                         struct error *err)
{
    bool is_a_run = folder->started != NULL;
    if (replay_stored_log(stored, folder->events_path, damage, err) < 0)
        return -1;
    if (stored->is_foreign && !is_a_run)
        return fail(err, "%s is not a Parlens run directory: its events.log is another program's",
                    folder->path);
    return 0;
}

struct diagnosis *diagnose_stored_run(const struct run_folder *folder, struct error *damage,
                                      struct error *err)
{
    *damage = (struct error){0};
    struct diagnosis *refusal = lint_record_refusal(folder);
    if (refusal)
        return refusal;
    struct stored_replay stored = {0};
    struct source_map *sources = source_map_create();
    struct diagnosis *diagnosis = NULL;
    if (access(folder->sources_path, F_OK) == 0)
        source_map_load(sources, folder->sources_path, damage);
    if (replay_events(&stored, folder, damage, err) == 0)
        diagnosis = diagnose(stored.live, stored.history, WHOLE_HISTORY, sources, folder);
    if (diagnosis && damage->text[0])
        sentences_add(&diagnosis->gaps, "%s", damage->text);
    source_map_destroy(sources);
    /* The program is about to end, and freeing a large job's models would take a tenth of its time. */
    if (MEMORY_IS_CHECKED)
        stored_replay_free(&stored);
    return diagnosis;
}
