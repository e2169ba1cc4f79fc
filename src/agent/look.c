/* The agent's looks at processes that have fallen silent. */
#include "agent/agent.h"
#include "agent/stack_sampler.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"

/* A thread that is this late with its next poll is busy with something else, or at least may be. */
enum {
    POLLING_WITHIN_MS = 1500,
    SURELY_POLLING_WITHIN_MS = 400
};

static bool polls_within(const struct watched_stream *stream, uint64_t now_ms, uint64_t delay_ms)
{
    return stream->last_poll_ms && now_ms - stream->last_poll_ms < 2 * stream->longest_poll_gap_ms + delay_ms;
}

/* Whether it polled in vain no longer ago than is usual for it. */
static bool stream_surely_polls(const struct watched_stream *stream)
{
    return polls_within(stream, clock_milliseconds(), SURELY_POLLING_WITHIN_MS);
}

uint64_t agent_single_out_pollers(struct agent *agent)
{
    uint64_t now_ms = clock_milliseconds();
    uint64_t shortest_ms = 0;
    FOR_EACH (process, agent->processes) {
        FOR_EACH (stream, (*process)->has_ended ? NULL : (*process)->streams) {
            uint64_t quiet_ms = now_ms - stream->last_event_ms;
            bool polls = quiet_ms >= POLLER_AFTER_MS && stream_surely_polls(stream);
            stream->thread_id = polls ? stream->reader.header->thread_id : 0;
            if (polls && (!shortest_ms || quiet_ms < shortest_ms))
                shortest_ms = quiet_ms;
        }
    }
    return shortest_ms;
}

bool agent_has_lapsed_poller(const struct agent *agent)
{
    FOR_EACH (process, agent->processes) {
        FOR_EACH (stream, (*process)->has_ended ? NULL : (*process)->streams) {
            if (stream->last_poll_ms && !stream_surely_polls(stream))
                return true;
        }
    }
    return false;
}

void agent_note_streams(struct agent *agent, const struct watched_process *process)
{
    uint64_t now_ms = clock_milliseconds();
    FOR_EACH (stream, process->streams) {
        bool is_measured = stream->meter.has_reading && stream_surely_polls(stream);
        journal_note(agent->journal, NOTE_STREAM_STATE,
                     VALUES(stream->reader.stream, now_ms - stream->last_event_ms,
                            stream->reader.header->repeats, polls_within(stream, now_ms, POLLING_WITHIN_MS),
                            is_measured ? stream->meter.work_ns + 1 : 0, stream->meter.makes_queries),
                     NULL);
    }
}

static void measure_threads(struct watched_process *process)
{
    tasks_collect(&process->tasks, process->life.pid);
    FOR_EACH (stream, process->streams) {
        struct poll_sample sample;
        if (stream->thread_id && poll_sample_take(&sample, stream->reader.header, stream->thread_id))
            poll_meter_add(&stream->meter, &sample);
    }
}

static void look_at_process(struct agent *agent, const struct watched_process *process)
{
    agent_note_streams(agent, process);
    FOR_EACH (task, process->tasks)
        journal_note(agent->journal, NOTE_TASK_STATE,
                     VALUES(process->number, (uint64_t)task->id, task->state), NULL);
}

/* Threads first, then rings: what a thread did before it parked or ended must be in the log before the look.
 */
static void prepare_look(struct agent *agent)
{
    FOR_EACH (process, agent->processes) {
        if (!(*process)->has_ended && (*process)->life.pid)
            measure_threads(*process);
    }
    agent_collect(agent);
}

static void look_at_processes(struct agent *agent)
{
    FOR_EACH (process, agent->processes) {
        if (!(*process)->has_ended)
            look_at_process(agent, *process);
    }
    journal_show(agent->journal);
}

void agent_void_looks(struct agent *agent, uint64_t stall_ms)
{
    journal_note(agent->journal, NOTE_LOOK, VALUES(clock_milliseconds() - agent->start_ms, stall_ms), NULL);
}

void agent_look(struct agent *agent, uint64_t stall_ms)
{
    prepare_look(agent);
    agent_void_looks(agent, stall_ms);
    look_at_processes(agent);
}

void agent_look_for_root(struct agent *agent)
{
    prepare_look(agent);
    look_at_processes(agent);
}

static void report_no_stack(struct agent *agent, const struct watched_process *process,
                            const struct error *err)
{
    int status = UNKNOWN_STATUS;
    if (life_is_over(&process->life, &status))
        return;
    char *gap = text_format("a stack is missing: %s", err->text);
    journal_note(agent->journal, NOTE_TROUBLE, NULL, 0, gap);
    free(gap);
}

static void take_stacks(struct agent *agent, const struct watched_process *process, const pid_t *thread_ids)
{
    struct error err;
    struct stack_sampler *sampler = stack_sampler_create(process->life.pid, &err);
    FOR_EACH (thread_id, thread_ids) {
        struct code_address frames[MAX_STACK_FRAMES];
        int depth = sampler ? stack_sampler_take(sampler, *thread_id, frames, MAX_STACK_FRAMES, &err) : -1;
        if (depth < 0) {
            report_no_stack(agent, process, &err);
            break;
        }
        uint64_t site = journal_stack(agent->journal, frames, (size_t)depth);
        journal_note(agent->journal, NOTE_STACK, VALUES(process->number, (uint64_t)*thread_id, site), NULL);
    }
    stack_sampler_destroy(sampler);
}

void agent_take_stacks(struct agent *agent, uint32_t process, const pid_t *thread_ids)
{
    const struct watched_process *watched = agent_find_process(agent, process);
    if (watched && !watched->death_order && watched->life.pid)
        take_stacks(agent, watched, thread_ids);
    journal_show(agent->journal);
}
