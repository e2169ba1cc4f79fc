#include "model/run.h"

#include "base/containers.h"

struct run *run_create(void)
{
    struct run *run = NEW(struct run);
    sh_new_arena(run->sites);
    sh_new_arena(run->texts);
    /* A lookup in an empty map would allocate it, which a reader with a const run cannot keep. */
    hmdefault(run->streams, NULL);
    hmdefault(run->processes_by_number, NULL);
    hmdefault(run->launch_stages, LAUNCH_IDLE);
    return run;
}

void run_destroy(struct run *run)
{
    if (!run)
        return;
    for (ptrdiff_t i = 0; i < hmlen(run->streams); i++) {
        struct stream *stream = run->streams[i].value;
        arrfree(stream->backlog);
        arrfree(stream->modules);
        arrfree(stream->sites);
        arrfree(stream->definitions);
        free(stream);
    }
    FOR_EACH (process, run->processes) {
        arrfree((*process)->streams);
        arrfree((*process)->tasks);
        free(*process);
    }
    for (ptrdiff_t i = 0; i < shlen(run->sites); i++) {
        arrfree(run->sites[i].value->frames);
        free(run->sites[i].value);
    }
    FOR_EACH (node, run->nodes) {
        arrfree((*node)->processes);
        free(*node);
    }
    arrfree(run->nodes);
    arrfree(run->processes);
    arrfree(run->troubles);
    arrfree(run->batch_jobs);
    hmfree(run->streams);
    hmfree(run->processes_by_number);
    hmfree(run->launch_stages);
    shfree(run->sites);
    shfree(run->texts);
    free(run);
}

struct stream *run_find_stream(const struct run *run, uint64_t number)
{
    typeof(&*run->streams) streams = run->streams;
    return is_stream_number(number) ? hmget(streams, (uint32_t)number) : NULL;
}

struct process *run_find_process(const struct run *run, uint64_t number)
{
    typeof(&*run->processes_by_number) processes = run->processes_by_number;
    return is_stream_number(number) ? hmget(processes, (uint32_t)number) : NULL;
}

enum launch_stage run_launch_stage(const struct run *run, const char *launch_key)
{
    typeof(&*run->launch_stages) stages = run->launch_stages;
    return hmget(stages, launch_key);
}

struct node *run_node(struct run *run, uint32_t number)
{
    while (arrlenu(run->nodes) <= number) {
        struct node *node = NEW(struct node);
        node->number = (uint32_t)arrlenu(run->nodes);
        arrput(run->nodes, node);
    }
    return run->nodes[number];
}

static struct process *find_or_add_process(struct run *run, uint32_t number)
{
    struct process *process = run_find_process(run, number);
    if (!process) {
        process = NEW(struct process);
        *process = (struct process){.number = number, .launch_rank = -1, .launch_key = run_intern(run, "")};
        process->node = run_node(run, node_of_stream(number));
        arrput(process->node->processes, process);
        arrput(run->processes, process);
        hmput(run->processes_by_number, number, process);
    }
    return process;
}

struct stream *run_stream(struct run *run, uint32_t number, uint32_t process)
{
    struct stream *stream = run_find_stream(run, number);
    if (stream)
        return stream;
    stream = NEW(struct stream);
    stream->number = number;
    stream->node = run_node(run, node_of_stream(number));
    hmput(run->streams, number, stream);
    if (!is_agent_stream(number)) {
        stream->process = find_or_add_process(run, process);
        arrput(stream->process->streams, stream);
    }
    return stream;
}

struct task *process_task(const struct process *process, pid_t id)
{
    FOR_EACH (task, process->tasks) {
        if (task->id == id)
            return task;
    }
    return NULL;
}

void process_forget_look(struct process *process)
{
    if (process->stop != STOP_NONE || process->end.happened)
        return;
    ARRAY_CLEAR(process->tasks);
    FOR_EACH (stream, process->streams)
        (*stream)->seen = (struct stream_state){.unwritten_repeats = (*stream)->seen.unwritten_repeats};
}

const char *run_intern(struct run *run, const char *text)
{
    if (shgeti(run->texts, text) < 0)
        shput(run->texts, text, true);
    return shgets(run->texts, text).key;
}

const char *run_note_text(struct run *run, const struct note *note)
{
    if (!note->text)
        return NULL;
    char text[NOTE_MAX_TEXT + 1];
    *(char *)mempcpy(text, note->text, note->text_length) = '\0';
    return run_intern(run, text);
}

void run_add_trouble(struct run *run, const char *text)
{
    const char *interned = run_intern(run, text);
    FOR_EACH (known, run->troubles) {
        if (*known == interned)
            return;
    }
    arrput(run->troubles, interned);
}

uint64_t run_call_count(const struct run *run)
{
    uint64_t calls = 0;
    for (ptrdiff_t i = 0; i < hmlen(run->streams); i++) {
        const struct stream *stream = run->streams[i].value;
        calls += stream->entries + stream->repeats + stream->seen.unwritten_repeats;
    }
    return calls;
}
