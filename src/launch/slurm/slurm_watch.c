#include "launch/slurm/slurm_watch.h"

#include <signal.h>
#include <unistd.h>

#include "analysis/correctness/ending.h"
#include "base/clock.h"
#include "base/containers.h"
#include "launch/slurm/slurm_query.h"
#include "launch/slurm/slurm_step.h"
#include "launch/slurm/time_limit.h"

enum {
    AWAIT_EVERY_MS = 2
};

/* Slurm signals a job's steps before its script, and its controller has another clock. */
static const uint64_t ENDING_RACE_NS = UINT64_C(2) * NANOSECONDS_PER_SECOND;

/* The processes that share a launch key. */
struct launch {
    struct process **processes; /* a vector */
    struct slurm_step step;     /* none if another launcher than srun started them */
    bool awaits_answer;
};

struct slurm_watch {
    struct agent *agent;
    const struct run *run;
    const struct run_folder *folder;
    uint32_t own_job;
    pid_t step_daemon;
    size_t processes_seen;
    struct launch *launches; /* a vector, of those that have not been judged */
    struct slurm_query query;

    /* The own job, or else the last that an srun has made. */
    uint32_t job;
    struct time_limit limit;
    uint64_t ending_time; /* when Slurm began to end it, or 0 */
};

struct slurm_watch *slurm_watch_create(struct agent *agent, const struct run *run,
                                       const struct run_folder *folder)
{
    struct slurm_watch *watch = NEW(struct slurm_watch);
    uint32_t job = slurm_number("SLURM_JOB_ID");
    *watch = (struct slurm_watch){.agent = agent,
                                  .run = run,
                                  .folder = folder,
                                  .own_job = job,
                                  .step_daemon = slurm_own_step_daemon(),
                                  .job = job,
                                  .limit = time_limit_start(time(NULL), slurm_number("SLURM_JOB_END_TIME"))};
    return watch;
}

void slurm_watch_destroy(struct slurm_watch *watch)
{
    slurm_query_drop(&watch->query);
    FOR_EACH (launch, watch->launches)
        arrfree(launch->processes);
    arrfree(watch->launches);
    free(watch);
}

static void note_word(const struct slurm_watch *watch, uint32_t job, enum system_word word, uint64_t detail)
{
    journal_note(watch->agent->journal, NOTE_SYSTEM_WORD, VALUES(0, word, job, detail), NULL);
    journal_show(watch->agent->journal);
}

static void withdraw_report(const struct slurm_watch *watch)
{
    unlink(watch->folder->findings_path);
    note_word(watch, watch->job, WORD_JOB_GOES_ON, 0);
}

static void follow_other_job(struct slurm_watch *watch, uint32_t job)
{
    if (watch->limit.is_reported)
        unlink(watch->folder->findings_path);
    watch->job = job;
    watch->limit = time_limit_start(time(NULL), 0);
    watch->ending_time = 0;
}

static void add_to_launch(struct slurm_watch *watch, struct process *process)
{
    FOR_EACH (launch, process->launch_key[0] ? watch->launches : NULL) {
        if (launch->processes[0]->launch_key == process->launch_key) {
            arrput(launch->processes, process);
            return;
        }
    }
    struct launch launch = {.step = slurm_step_of(process->launch_key)};
    if (!launch.step.job && !watch->own_job)
        return;
    if (!watch->own_job && launch.step.job != watch->job)
        follow_other_job(watch, launch.step.job);
    arrput(launch.processes, process);
    arrput(watch->launches, launch);
}

static bool is_over(const struct launch *launch)
{
    FOR_EACH (process, launch->processes) {
        if (!(*process)->end.happened && (*process)->stop == STOP_NONE && !process_is_cut_off(*process))
            return false;
    }
    return true;
}

/* They then stay in the report as they stood. */
static void excuse_deaths(const struct slurm_watch *watch, const struct launch *launch)
{
    FOR_EACH (process, launch->processes) {
        if (ending_of(watch->run, *process).kind != ENDING_NONE)
            agent_stop_process(watch->agent, (*process)->number, STOP_OUTSIDE);
    }
}

/* When Slurm clears away a step that has lost a rank, it kills the agents too. A node that outlived that rank
 * hides no cause. */
static void close_records_of_survivors(const struct slurm_watch *watch, const struct launch *launch,
                                       uint64_t time)
{
    FOR_EACH (process, launch->processes) {
        if (process_is_cut_off(*process) &&
            node_outlived_stroke((*process)->node, watch->agent->start_ms, time))
            agent_stop_process(watch->agent, (*process)->number, STOP_HANG);
    }
}

/* Returns false if that takes Slurm's answer. */
static bool judge(struct slurm_watch *watch, struct launch *launch)
{
    uint64_t time = 0;
    enum downfall downfall = downfall_of(watch->run, watch->agent->start_ms, launch->processes, &time);
    if (downfall == DOWNFALL_NONE)
        return true;
    if (watch->ending_time) {
        if (time + ENDING_RACE_NS > watch->ending_time)
            excuse_deaths(watch, launch);
        return true;
    }
    if (launch->step.job && (downfall == DOWNFALL_DISMISSED || downfall == DOWNFALL_ALL_KILLED)) {
        excuse_deaths(watch, launch);
        note_word(watch, launch->step.job,
                  downfall == DOWNFALL_DISMISSED ? WORD_JOB_SIGNALLED : WORD_STEP_KILLED, 0);
        slurm_query_start(&watch->query, launch->step.job);
        return true;
    }
    if (!launch->awaits_answer)
        slurm_query_start(&watch->query, watch->job);
    launch->awaits_answer = true;
    if (watch->query.job)
        return false;
    if (launch->step.job && downfall == DOWNFALL_ONE_KILLED)
        close_records_of_survivors(watch, launch, time);
    return true;
}

static void judge_launches(struct slurm_watch *watch, bool even_if_going)
{
    /* A process is named by its agent before its own first note has come. */
    struct process *const *processes = watch->run->processes;
    while (watch->processes_seen < arrlenu(processes) &&
           (processes[watch->processes_seen]->pid || processes[watch->processes_seen]->end.happened ||
            even_if_going))
        add_to_launch(watch, processes[watch->processes_seen++]);
    for (ptrdiff_t i = arrlen(watch->launches) - 1; i >= 0; i--) {
        struct launch *launch = &watch->launches[i];
        if ((even_if_going || is_over(launch)) && judge(watch, launch)) {
            arrfree(launch->processes);
            arrdel(watch->launches, i);
        }
    }
}

static void notice_ending(struct slurm_watch *watch, uint32_t job, enum system_word word, time_t end_time)
{
    time_t now = time(NULL);
    uint64_t now_ns = clock_nanoseconds();
    uint64_t since_ns =
        end_time > 0 && end_time < now ? (uint64_t)(now - end_time) * NANOSECONDS_PER_SECOND : 0;
    if (job == watch->job && since_ns < now_ns &&
        (!watch->ending_time || now_ns - since_ns < watch->ending_time))
        watch->ending_time = now_ns - since_ns;
    note_word(watch, job, word, 0);
}

/* A job that is being cleared away looks the same whether it was cancelled or has simply ended. */
static bool was_struck(const struct slurm_watch *watch, uint32_t job)
{
    FOR_EACH (known, watch->run->batch_jobs) {
        if (known->id == job && known->word == WORD_JOB_SIGNALLED)
            return true;
    }
    return job == watch->own_job;
}

/* Returns whether a question on the followed job has just been closed. */
static bool take_answer(struct slurm_watch *watch)
{
    uint32_t job = watch->query.job;
    struct slurm_answer answer;
    if (!slurm_query_finish(&watch->query, &answer))
        return false;
    if (answer.word == WORD_JOB_GOES_ON && job == watch->job) {
        if (time_limit_move(&watch->limit, time(NULL), answer.end_time))
            withdraw_report(watch);
    } else if (answer.word > WORD_JOB_GOES_ON &&
               (answer.word != WORD_JOB_CANCELLED || was_struck(watch, job))) {
        notice_ending(watch, job, answer.word, answer.end_time);
    }
    return job == watch->job;
}

bool slurm_watch_follow(struct slurm_watch *watch)
{
    bool is_answered = take_answer(watch);
    judge_launches(watch, false);
    if (!watch->job || watch->ending_time || (!watch->own_job && arrlen(watch->launches) == 0))
        return false;
    time_t now = time(NULL);
    if (is_answered && arrlen(watch->run->processes) > 0 && time_limit_claim_report(&watch->limit, now)) {
        time_t left = watch->limit.end > now ? watch->limit.end - now : 0;
        note_word(watch, watch->job, WORD_TIME_LIMIT_NEAR, (uint64_t)left);
        return true;
    }
    if (!watch->query.job && time_limit_claim_question(&watch->limit, now))
        slurm_query_start(&watch->query, watch->job);
    return false;
}

void slurm_watch_take_signal(struct slurm_watch *watch, int number, pid_t sender)
{
    if (number != SIGTERM || !watch->step_daemon || sender != watch->step_daemon || watch->ending_time)
        return;
    /* Stored at once: if the batch script has died of this signal, SIGKILL follows in a millisecond or two.
     */
    notice_ending(watch, watch->own_job, WORD_JOB_SIGNALLED, 0);
    judge_launches(watch, false);
    agent_store(watch->agent);
    slurm_query_start(&watch->query, watch->own_job);
}

static void await_answer(struct slurm_watch *watch)
{
    agent_store(watch->agent);
    for (take_answer(watch); watch->query.job; take_answer(watch))
        sleep_milliseconds(AWAIT_EVERY_MS);
}

void slurm_watch_close(struct slurm_watch *watch)
{
    journal_show(watch->agent->journal);
    /* salloc hangs up on its command when the job is taken away. */
    const struct run_stop *stop = &watch->run->stop;
    bool was_signalled = stop->reason == STOP_SIGNAL && (stop->signal == SIGTERM || stop->signal == SIGHUP);
    /* A program may have saved its work at the time limit, and ended well. */
    bool is_past_limit = watch->limit.end && time(NULL) >= watch->limit.end;
    bool is_in_doubt = (watch->own_job && was_signalled) || is_past_limit;
    if (is_in_doubt && !watch->query.job)
        slurm_query_start(&watch->query, watch->job);
    judge_launches(watch, true);
    /* A routine question on the time limit is not worth waiting for. */
    if (watch->query.job &&
        (is_in_doubt || arrlen(watch->launches) > 0 || arrlen(watch->run->batch_jobs) > 0)) {
        await_answer(watch);
        judge_launches(watch, true);
    }
    slurm_query_drop(&watch->query);
}

bool slurm_is_ending_job(const struct slurm_watch *watch)
{
    return watch->step_daemon && watch->ending_time;
}
