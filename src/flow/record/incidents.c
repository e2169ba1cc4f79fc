#include "flow/record/incidents.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "flow/graph/value.h"
#include "flow/hooks.h"
#include "flow/record/journal.h"
#include "flow/record/notes.h"

enum {
    SHOWN_CHARACTERS = 60,
    VALUE_TEXT_SIZE = 80,
    UTF8_TAIL_MASK = 0xc0,
    UTF8_TAIL = 0x80,
    BYTES_PER_MEBIBYTE = 1024 * 1024
};

__thread struct worker *current_worker;

static void string_text(const char *string, char text[VALUE_TEXT_SIZE])
{
    size_t length = strnlen(string, SHOWN_CHARACTERS);
    while (length > 0 && (string[length] & UTF8_TAIL_MASK) == UTF8_TAIL)
        length--;
    snprintf(text, VALUE_TEXT_SIZE, "\"%.*s%s\"", (int)length, string, string[length] ? "..." : "");
}

static const char *value_text(struct parlens_flow_value value, char text[VALUE_TEXT_SIZE])
{
    if (value.type == PARLENS_FLOW_INT)
        snprintf(text, VALUE_TEXT_SIZE, "%" PRId64, value.as.integer);
    else if (value.type == PARLENS_FLOW_REAL)
        snprintf(text, VALUE_TEXT_SIZE, "%g", value.as.real);
    else if (value.type == PARLENS_FLOW_STRING)
        string_text(parlens_flow_bytes(value), text);
    else
        snprintf(text, VALUE_TEXT_SIZE, "a block of %zu bytes", value_size(value));
    return text;
}

static void describe_failing(struct parlens_flow_context *context)
{
    if (context->is_described || context->is_foreseeing)
        return;
    context->is_described = true;
    const struct fragment *fragment = context->fragment;
    note_trail(context->worker, FRAGMENT_FAILING, context->trail.bytes, context->trail.size);
    for (size_t i = 0; i < fragment->input_count; i++) {
        char text[VALUE_TEXT_SIZE];
        if (fragment->inputs[i].source == i)
            note_with_key(context->worker, TASK_NOTE_INPUT, VALUES(true), fragment_input_key(fragment, i),
                          value_text(fragment->inputs[i].arrival.value, text));
    }
}

uint64_t incident_describe_running(void)
{
    struct worker *worker = current_worker;
    if (worker && worker->running)
        describe_failing(worker->running);
    return worker ? run_serial(worker->latest_run) : 0;
}

static const char *name_of(const struct parlens_flow_kind *kind)
{
    return kind->name ? kind->name : "a fragment";
}

static void note_writer(struct worker *worker, enum fragment_state state, struct writer writer)
{
    if (writer.trail)
        note_trail(worker, state, writer.trail, writer.trail_size);
    else
        note_plain(worker, TASK_NOTE_FRAGMENT, VALUES(state, TRAIL_ELISION, 0, (uint64_t)writer.kind + 1, 0));
}

void incident_written_twice(struct worker *worker, const struct key *key, struct writer first,
                            struct writer second, bool was_freed)
{
    if (!runtime_stop(worker->runtime, ENDING_ERROR))
        return;
    if (!journal_open(worker)) {
        const struct parlens_flow_kind *kinds = worker->runtime->program->kinds;
        char text[KEY_TEXT_SIZE];
        tell_user("%s is written twice: by %s, and by %s", key_text(worker->runtime, key, text),
                  name_of(&kinds[first.kind]), name_of(&kinds[second.kind]));
    }
    note_writer(worker, FRAGMENT_FIRST_WRITER, first);
    note_writer(worker, FRAGMENT_SECOND_WRITER, second);
    note_with_key(worker, TASK_NOTE_WRITTEN_TWICE, VALUES(was_freed), key, NULL);
}

void incident_left_unset(struct parlens_flow_context *context, size_t output, const struct key *key)
{
    struct worker *worker = context->worker;
    char text[KEY_TEXT_SIZE];
    key_text(worker->runtime, key, text);
    if (hook_catches_failure(worker)) {
        char words[NOTE_MAX_TEXT];
        snprintf(words, sizeof words, "it left its output %s unset", text);
        hook_failed(worker, words);
    }
    if (!runtime_stop(worker->runtime, ENDING_ERROR))
        return;
    if (!worker->ring)
        tell_user("%s left its output %s unset", name_of(context->kind), text);
    describe_failing(context);
    note_with_key(worker, TASK_NOTE_LEFT_UNSET, VALUES(output), key, NULL);
}

void incident_over_limit(struct worker *worker, enum task_limit limit, uint64_t allowed, uint64_t held)
{
    if (!runtime_stop(worker->runtime, ENDING_RUNAWAY))
        return;
    if (!journal_open(worker))
        tell_user("the run is stopped, as its fragments hold more than %" PRIu64 " MiB on rank %u",
                  allowed / BYTES_PER_MEBIBYTE, worker->runtime->rank);
    note_plain(worker, TASK_NOTE_OVER_LIMIT, VALUES(limit, allowed, held));
}

static _Noreturn void die(const char *message)
{
    fflush(stdout);
    struct worker *worker = current_worker;
    if (worker && journal_open(worker)) {
        incident_describe_running();
        ring_write_note(worker->ring, TASK_NOTE_FAILURE, NULL, 0, message);
    } else if (worker && worker->running) {
        tell_user("%s failed: %s", name_of(worker->running->kind), message);
    } else {
        tell_user("%s", message);
    }
    abort();
}

void fail_for_good(const char *format, ...)
{
    char message[NOTE_MAX_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    die(message);
}

void parlens_flow_fail(const char *format, ...)
{
    char message[NOTE_MAX_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (current_worker && hook_catches_failure(current_worker))
        hook_failed(current_worker, message);
    die(message);
}
