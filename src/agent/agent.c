#include "agent/agent.h"

#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "log/stream_number.h"

/* Storing once a second is kind to a parallel file system. Until then the events are safe in the rings. */
enum {
    STORE_EVERY_MS = 1000,
    DEATHS_PER_CALL = 256
};

void agent_allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

struct agent *agent_create(struct ring_folder *rings, struct journal *journal)
{
    struct agent *agent = NEW(struct agent);
    agent->rings = rings;
    agent->journal = journal;
    agent->memory = memory_watch_create();
    agent->start_ms = clock_milliseconds();
    agent->tidied_ms = agent->start_ms;
    agent->death_watch = epoll_create1(EPOLL_CLOEXEC);
    return agent;
}

static void process_destroy(struct watched_process *process)
{
    FOR_EACH (stream, process->streams) {
        ring_reader_close(&stream->reader);
        poll_meter_reset(&stream->meter);
    }
    life_forget(&process->life);
    arrfree(process->streams);
    arrfree(process->tasks);
    free(process);
}

void agent_destroy(struct agent *agent)
{
    if (!agent)
        return;
    FOR_EACH (process, agent->processes)
        process_destroy(*process);
    arrfree(agent->processes);
    arrfree(agent->unopened);
    memory_watch_destroy(agent->memory);
    close(agent->death_watch);
    free(agent);
}

static void watch_descriptor(const struct agent *agent, struct watched_process *process, int descriptor)
{
    epoll_ctl(agent->death_watch, EPOLL_CTL_ADD, descriptor,
              &(struct epoll_event){.events = EPOLLIN, .data.ptr = process});
}

/* A process that lives on without its pipe is watched through its pidfd, or else asked after at each
 * collection. */
static void notice_hang_up(struct agent *agent, struct watched_process *process)
{
    bool had_pipe = process->life.pipe >= 0;
    life_close_pipe(&process->life);
    if (!life_is_ending(&process->life)) {
        if (had_pipe)
            watch_descriptor(agent, process, process->life.pidfd);
        return;
    }
    epoll_ctl(agent->death_watch, EPOLL_CTL_DEL, process->life.pidfd, NULL);
    process->death_order = ++agent->deaths;
    process->death_time = clock_nanoseconds();
    memory_watch_note_death(agent->memory, process->number, agent->journal);
}

static struct watched_process *watch_process(struct agent *agent, const struct ring_reader *first_ring)
{
    struct watched_process *process = NEW(struct watched_process);
    process->number = first_ring->stream;
    char *pipe = text_format("%s/%u" RING_LIFE_SUFFIX, agent->rings->path, process->number);
    if (life_watch(&process->life, first_ring->header->pid, first_ring->header->pid_namespace, pipe))
        watch_descriptor(agent, process, process->life.pipe);
    else
        notice_hang_up(agent, process);
    if (!process->death_order)
        memory_watch_add(agent->memory, process->number, &process->life);
    free(pipe);
    char *command = ring_reader_command(first_ring);
    journal_note(agent->journal, NOTE_COMMAND_LINE, VALUES(process->number), command);
    free(command);
    arrput(agent->processes, process);
    return process;
}

static void delete_ring(const struct agent *agent, uint32_t number)
{
    char *path = text_format("%s/%u", agent->rings->path, number);
    unlink(path);
    text_append(&path, RING_LIFE_SUFFIX);
    unlink(path);
    free(path);
}

static bool open_stream(struct agent *agent, uint32_t number)
{
    struct watched_stream stream = {.last_event_ms = clock_milliseconds()};
    if (!ring_reader_open(&stream.reader, agent->rings->path, number))
        return false;
    struct watched_process *owner =
        stream.reader.process == number ? watch_process(agent, &stream.reader) : NULL;
    FOR_EACH (process, owner ? NULL : agent->processes) {
        if ((*process)->number == stream.reader.process)
            owner = *process;
    }
    if (owner)
        arrput(owner->streams, stream);
    else
        ring_reader_close(&stream.reader);
    /* Nobody would recover it on a far node, so it must not outlast an agent that is killed. */
    if (owner && agent->rings->hub->is_far)
        delete_ring(agent, number);
    return owner != NULL;
}

static void open_new_streams(struct agent *agent)
{
    uint32_t last = agent->rings->hub->last_stream;
    uint32_t limit = agent->rings->hub->is_far ? STREAMS_PER_FAR_NODE : MAX_STREAMS;
    while (agent->last_stream < last && agent->last_stream < limit - 1)
        arrput(agent->unopened, ++agent->last_stream);
    ptrdiff_t left = 0;
    FOR_EACH (number, agent->unopened) {
        if (!open_stream(agent, *number))
            agent->unopened[left++] = *number;
    }
    if (agent->unopened)
        arrsetlen(agent->unopened, (size_t)left);
}

/* The kernel lists descriptors in the order in which they became ready, however late we ask. */
static void notice_hang_ups(struct agent *agent)
{
    struct epoll_event events[DEATHS_PER_CALL];
    int count = epoll_wait(agent->death_watch, events, DEATHS_PER_CALL, 0);
    for (int i = 0; i < count; i++)
        notice_hang_up(agent, events[i].data.ptr);
}

static void delete_rings(const struct agent *agent, const struct watched_process *process)
{
    FOR_EACH (stream, process->streams)
        delete_ring(agent, stream->reader.stream);
}

void agent_store(struct agent *agent)
{
    journal_store(agent->journal);
    FOR_EACH (process, agent->processes) {
        FOR_EACH (stream, (*process)->streams)
            ring_reader_release(&stream->reader);
    }
}

/* Only after a store, as until then the rings are the only safe copy. */
static void drop_ended_processes(struct agent *agent)
{
    for (ptrdiff_t i = arrlen(agent->processes) - 1; i >= 0; i--) {
        if (agent->processes[i]->has_ended) {
            delete_rings(agent, agent->processes[i]);
            process_destroy(agent->processes[i]);
            arrdel(agent->processes, i);
        }
    }
}

static void notice_poll(struct watched_stream *stream)
{
    uint64_t now_ms = clock_milliseconds();
    uint64_t gap_ms = now_ms - (stream->last_poll_ms ? stream->last_poll_ms : stream->last_event_ms);
    if (gap_ms > stream->longest_poll_gap_ms)
        stream->longest_poll_gap_ms = gap_ms;
    stream->last_poll_ms = now_ms;
}

static void drain_stream(struct agent *agent, struct watched_process *process, struct watched_stream *stream)
{
    struct ring_reader *reader = &stream->reader;
    struct batch *batches = agent->journal->batches;
    bool gave_up = reader->header->gave_up;
    uint64_t failed_polls = reader->header->failed_polls;
    if (ring_reader_copy(reader, LANE_EVENTS, &batches[LANE_EVENTS])) {
        ring_reader_copy(reader, LANE_TIMES, &batches[LANE_TIMES]);
        stream->last_event_ms = clock_milliseconds();
        stream->last_poll_ms = 0;
        stream->longest_poll_gap_ms = 0;
        poll_meter_reset(&stream->meter);
        ARRAY_CLEAR(process->tasks);
    } else if (failed_polls != stream->failed_polls) {
        notice_poll(stream);
    }
    stream->failed_polls = failed_polls;
    if ((gave_up || reader->corrupt) && !process->is_unrecorded) {
        process->is_unrecorded = true;
        journal_note(agent->journal, NOTE_UNRECORDED, VALUES(process->number), NULL);
    }
    if (journal_is_full(agent->journal) || ring_reader_is_crowded(reader))
        agent_store(agent);
}

static void collect_process(struct agent *agent, struct watched_process *process)
{
    if (!process->death_order && process->life.pipe < 0 && process->life.pidfd < 0)
        notice_hang_up(agent, process);
    /* Asked before the rings are drained, so that nothing can be written after the end is logged. */
    int status = UNKNOWN_STATUS;
    bool is_over = process->death_order && life_is_over(&process->life, &status);
    if (is_over && agent->reaped_command && process->life.pid == agent->reaped_command)
        status = agent->command_status;
    if (is_over)
        open_new_streams(agent);
    FOR_EACH (stream, process->streams)
        drain_stream(agent, process, stream);
    if (!is_over)
        return;
    process->has_ended = true;
    agent_note_streams(agent, process);
    uint64_t order = agent->is_heir ? 0 : process->death_order;
    journal_note(agent->journal, NOTE_ENDED,
                 VALUES(process->number, process->death_time, order, (uint64_t)(status + 1)), NULL);
}

void agent_collect(struct agent *agent)
{
    notice_hang_ups(agent);
    memory_watch_sample(agent->memory);
    open_new_streams(agent);
    for (ptrdiff_t i = 0; i < arrlen(agent->processes); i++) {
        if (!agent->processes[i]->has_ended)
            collect_process(agent, agent->processes[i]);
    }
    journal_show(agent->journal);
    uint64_t now_ms = clock_milliseconds();
    if (now_ms - agent->tidied_ms >= STORE_EVERY_MS) {
        agent_store(agent);
        drop_ended_processes(agent);
        agent->tidied_ms = now_ms;
    }
}

struct watched_process *agent_find_process(const struct agent *agent, uint32_t number)
{
    FOR_EACH (process, agent->processes) {
        if ((*process)->number == number && !(*process)->has_ended)
            return *process;
    }
    return NULL;
}

void agent_stop_process(struct agent *agent, uint32_t process, enum stop_reason reason)
{
    struct watched_process *watched = agent_find_process(agent, process);
    if (watched)
        watched->has_ended = true;
    journal_note(agent->journal, NOTE_PROCESS_STOP, VALUES(process, reason), NULL);
    journal_show(agent->journal);
}

void agent_note_troubles(struct agent *agent)
{
    char **troubles = ring_folder_troubles(agent->rings);
    FOR_EACH (trouble, arrlenu(troubles) > agent->troubles_noted ? troubles : NULL)
        journal_note(agent->journal, NOTE_TROUBLE, NULL, 0, *trouble);
    agent->troubles_noted = arrlenu(troubles);
    texts_free(troubles);
}

void agent_finish(struct agent *agent)
{
    agent_note_troubles(agent);
    agent_store(agent);
    agent->rings->hub->closed = true;
}

int agent_recover(struct ring_folder *rings, const char *events_path, int command_status, struct error *err)
{
    struct event_writer *writer = event_writer_resume(events_path, err);
    if (!writer)
        return -1;
    struct journal *journal = journal_create(writer, (struct journal_listener){0});
    struct agent *agent = agent_create(rings, journal);
    agent->is_heir = true;
    agent_collect(agent);
    journal_note(journal, NOTE_TROUBLE, NULL, 0,
                 "the agent died during the run; its rings were read afterwards");
    journal_note(journal, NOTE_NODE_LOST, VALUES(ROOT_NODE, true, 0), NULL);
    if (command_status != UNKNOWN_STATUS)
        journal_note(journal, NOTE_COMMAND_END, VALUES(clock_nanoseconds(), (uint64_t)command_status), NULL);
    agent_finish(agent);
    int result = journal->writer ? 0 : fail(err, "the rings in %s were kept", rings->path);
    agent_destroy(agent);
    journal_destroy(journal);
    return result;
}
