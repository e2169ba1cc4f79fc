/* What a checkpoint holds of a run, whatever its programming model. */
#include <signal.h>

#include "model/checkpoint/parts.h"

static void code_node(struct coder *coder, struct node *node)
{
    code_open(coder);
    code_text(coder, &node->host);
    CODE_WITHIN(coder, node->transport, 0, TRANSPORT_KINDS);
    CODE(coder, node->is_lost);
    CODE(coder, node->last_heard_ms);
    CODE(coder, node->clock_offset_ns);
    CODE(coder, node->clock_error_ns);
    CODE(coder, node->clock_is_measured);
    code_close(coder);
}

static void code_stream_state(struct coder *coder, struct stream_state *seen)
{
    code_open(coder);
    CODE(coder, seen->quiet_ms);
    CODE(coder, seen->unwritten_repeats);
    CODE(coder, seen->is_polling);
    CODE(coder, seen->polls_are_measured);
    CODE(coder, seen->work_per_poll_ns);
    CODE(coder, seen->queries_between_polls);
    code_close(coder);
}

static void code_definitions(struct coder *coder, struct stream *stream)
{
    CODE_EACH (coder, module, stream->modules) {
        code_open(coder);
        code_text(coder, &module->path);
        code_text(coder, &module->build_id);
        code_text(coder, &module->script_function);
        coder_require(coder, !module->path || module->build_id);
        code_close(coder);
    }
    CODE_EACH (coder, site, stream->sites)
        code_site(coder, site);
    CODE_EACH (coder, site, stream->definitions)
        code_site(coder, site);
}

/* `stream` is NULL when reading. */
static void code_stream(struct coder *coder, struct stream *stream)
{
    const uint32_t limit = first_stream_of_node(MAX_NODES);
    uint32_t number = stream ? stream->number : 0;
    uint32_t process = stream && stream->process ? stream->process->number : 0;
    code_open(coder);
    CODE_WITHIN(coder, number, 0, limit);
    CODE_WITHIN(coder, process, 0, limit);
    stream = run_stream(coder->replay->run, number, process);
    CODE(coder, stream->model);
    coder_require(coder, stream->process || stream->model == MODEL_NONE);
    CODE(coder, stream->thread_id);
    CODE(coder, stream->entries);
    CODE(coder, stream->repeats);
    code_stream_state(coder, &stream->seen);
    CODE(coder, stream->replayed);
    CODE(coder, stream->is_lost);
    code_bytes(coder, &stream->backlog);
    CODE_WITHIN(coder, stream->backlog_taken, 0, stream->is_lost ? INT64_MAX : arrlen(stream->backlog) + 1);
    CODE(coder, stream->awaited_stream);
    CODE(coder, stream->awaited_position);
    code_definitions(coder, stream);
    code_close(coder);
}

static void code_signal(struct coder *coder, struct caught_signal *signal)
{
    code_open(coder);
    CODE_WITHIN(coder, signal->number, 0, NSIG);
    CODE(coder, signal->code);
    CODE(coder, signal->time);
    CODE(coder, signal->address);
    CODE(coder, signal->sender);
    CODE(coder, signal->thread_id);
    CODE(coder, signal->stream);
    CODE(coder, signal->entries);
    code_site(coder, &signal->stack);
    code_close(coder);
}

static void code_end(struct coder *coder, struct process_end *end)
{
    code_open(coder);
    CODE(coder, end->happened);
    CODE(coder, end->has_status);
    CODE(coder, end->wait_status);
    CODE(coder, end->time);
    CODE(coder, end->order);
    code_close(coder);
}

static void code_process(struct coder *coder, struct process *process)
{
    code_open(coder);
    CODE(coder, process->pid);
    CODE(coder, process->launch_rank);
    CODE(coder, process->launch_size);
    code_text(coder, &process->launch_key);
    coder_require(coder, process->launch_key != NULL);
    code_text(coder, &process->command_line);
    CODE(coder, process->is_unrecorded);
    code_signal(coder, &process->fault);
    code_signal(coder, &process->termination);
    code_site(coder, &process->exit.stack);
    CODE(coder, process->exit.status);
    CODE(coder, process->exit.time);
    code_end(coder, &process->end);
    CODE(coder, process->stop);
    CODE_EACH (coder, task, process->tasks) {
        code_open(coder);
        CODE(coder, task->id);
        CODE(coder, task->state);
        code_site(coder, &task->stack);
        code_close(coder);
    }
    CODE(coder, process->memory_kill.word);
    CODE(coder, process->memory_kill.resident_bytes);
    CODE(coder, process->memory_kill.limit_bytes);
    code_close(coder);
}

void code_run(struct coder *coder)
{
    struct run *run = coder->replay->run;
    code_open(coder);
    size_t nodes = code_count(coder, arrlenu(run->nodes));
    for (uint32_t number = 0; number < nodes && coder_require(coder, number < MAX_NODES); number++)
        code_node(coder, run_node(run, number));
    for (size_t i = 0, count = code_count(coder, hmlenu(run->streams)); i < count; i++)
        code_stream(coder, coder->is_reading ? NULL : run->streams[i].value);
    /* The streams have brought them, in their order. */
    FOR_EACH (process, run->processes)
        code_process(coder, *process);
    CODE_EACH (coder, trouble, run->troubles) {
        code_text(coder, trouble);
        coder_require(coder, *trouble != NULL);
    }
    CODE(coder, run->stop.reason);
    CODE_WITHIN(coder, run->stop.signal, 0, NSIG);
    CODE(coder, run->stop.time);
    code_end(coder, &run->command_end);
    CODE(coder, run->has_look);
    CODE(coder, run->look_ms);
    CODE(coder, run->stall_ms);
    CODE_EACH (coder, job, run->batch_jobs) {
        code_open(coder);
        CODE(coder, job->id);
        CODE_WITHIN(coder, job->word, WORD_TIME_LIMIT_NEAR, SYSTEM_WORD_COUNT);
        CODE(coder, job->seconds_left);
        code_close(coder);
    }
    code_close(coder);
}
