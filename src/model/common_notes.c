#include "model/common_notes.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "model/node_notes.h"

enum {
    SIGNAL_TIME,
    SIGNAL_SITE,
    SIGNAL_NUMBER,
    SIGNAL_CODE,
    SIGNAL_ADDRESS,
    SIGNAL_SENDER,
    SIGNAL_THREAD,
    SIGNAL_STREAM,
    SIGNAL_ENTRIES
};

enum {
    STATE_STREAM,
    STATE_QUIET,
    STATE_REPEATS,
    STATE_IS_POLLING,
    STATE_WORK,
    STATE_QUERIES
};

enum {
    SIGNAL_RACE_NS = 200 * NANOSECONDS_PER_MILLISECOND
};

static const char LARGE_COUNT_SUFFIX[] = "_c";

bool stream_is_held(const struct run *run, const struct stream *stream)
{
    if (!stream->awaited_position)
        return false;
    const struct stream *sibling = run_find_stream(run, stream->awaited_stream);
    return !sibling || sibling->replayed < stream->awaited_position;
}

static bool define_module(struct run *run, struct stream *stream, const struct note *note)
{
    uint64_t id = note_value(note, 0);
    if (id >= MAX_MODULES || note->count > 1 + MAX_BUILD_ID_BYTES || !note->text)
        return false;
    char build_id[2 * MAX_BUILD_ID_BYTES + 1] = "";
    for (size_t i = 1; i < note->count; i++)
        snprintf(build_id + 2 * (i - 1), sizeof "ff", "%02x", (uint8_t)note->values[i]);
    while (arrlenu(stream->modules) <= id)
        arrput(stream->modules, (struct module){0});
    struct module module = {run_note_text(run, note), run_intern(run, build_id), NULL};
    if (note->type == NOTE_SCRIPT) {
        size_t name_length = strcspn(module.path, "\n");
        char *name = text_format("%.*s", (int)name_length, module.path);
        module.script_function = run_intern(run, name);
        module.path = run_intern(run, module.path + name_length + (module.path[name_length] != '\0'));
        free(name);
    }
    stream->modules[id] = module;
    return true;
}

static const char *family_of(struct run *run, const char *function)
{
    size_t length = strlen(function);
    size_t suffix = strlen(LARGE_COUNT_SUFFIX);
    if (length <= suffix || strcmp(function + length - suffix, LARGE_COUNT_SUFFIX) != 0)
        return function;
    char *stem = text_format("%.*s", (int)(length - suffix), function);
    const char *family = run_intern(run, stem);
    free(stem);
    return family;
}

/* Every rank defines every site, so this is most of what a rank costs before its first message. */
static XXH128_hash_t hash_of_site(const struct site *site)
{
    const uint64_t words[] = {(uintptr_t)site->command_line, (uintptr_t)site->function, site->kind,
                              site->traits};
    XXH128_hash_t hash = XXH3_128bits(words, sizeof words);
    FOR_EACH (frame, site->frames) {
        const uint64_t more[] = {hash.high64, hash.low64, (uintptr_t)frame->module,
                                 (uintptr_t)frame->build_id, frame->offset};
        hash = XXH3_128bits(more, sizeof more);
    }
    return hash;
}

const struct site *intern_site(struct run *run, struct site *draft)
{
    char key[sizeof "0123456789abcdef0123456789abcdef"];
    XXH128_hash_t hash = hash_of_site(draft);
    snprintf(key, sizeof key, "%" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    struct site *site = shget(run->sites, key);
    if (site) {
        arrfree(draft->frames);
    } else {
        site = NEW(struct site);
        *site = *draft;
        site->family = site->function ? family_of(run, site->function) : NULL;
        shput(run->sites, key, site);
    }
    return site;
}

static bool define_site(struct run *run, struct stream *stream, const struct note *note)
{
    uint64_t id = note_value(note, SITE_ID);
    if (id >= MAX_SITES)
        return false;
    struct site draft = {.kind = (unsigned)note_value(note, SITE_KIND),
                         .traits = (unsigned)note_value(note, SITE_TRAITS),
                         .command_line = stream->process ? stream->process->command_line : NULL};
    if (note->text) {
        char *name = text_printable(run_note_text(run, note));
        draft.function = run_intern(run, name);
        free(name);
    }
    const struct module unknown = {run_intern(run, ""), run_intern(run, ""), NULL};
    for (size_t i = SITE_FIRST_PAIR; i + 1 < note->count; i += 2) {
        uint64_t module_id = note->values[i];
        bool is_known = module_id < arrlenu(stream->modules) && stream->modules[module_id].path;
        const struct module *module = is_known ? &stream->modules[module_id] : &unknown;
        arrput(draft.frames, ((struct code_address){module->path, module->build_id, note->values[i + 1],
                                                    module->script_function}));
    }
    while (arrlenu(stream->sites) <= id)
        arrput(stream->sites, NULL);
    stream->sites[id] = intern_site(run, &draft);
    arrput(stream->definitions, stream->sites[id]);
    return true;
}

static void take_signal(struct stream *stream, const struct note *note)
{
    struct caught_signal signal = {.number = (int)(note_value(note, SIGNAL_NUMBER) % NSIG),
                                   .code = (int)varint_to_signed(note_value(note, SIGNAL_CODE)),
                                   .time = node_time(stream->node, note_value(note, SIGNAL_TIME)),
                                   .address = note_value(note, SIGNAL_ADDRESS),
                                   .sender = (enum signal_sender)note_value(note, SIGNAL_SENDER),
                                   .thread_id = (pid_t)note_value(note, SIGNAL_THREAD),
                                   .stream = stream_named_by(stream->number, note_value(note, SIGNAL_STREAM)),
                                   .entries = note_value(note, SIGNAL_ENTRIES),
                                   .stack = stream_site(stream, note_value(note, SIGNAL_SITE))};
    bool terminates = signal.number == SIGTERM || signal.number == SIGINT;
    struct caught_signal *kept = terminates ? &stream->process->termination : &stream->process->fault;
    /* A handler that aborts raises a second signal, and the first is the cause, unless the thread went on
     * since. */
    bool went_on = signal.stream == kept->stream && signal.entries > kept->entries;
    if (!kept->number || signal.time == kept->time || went_on)
        *kept = signal;
}

static enum replay_step apply_probe_note(struct run *run, struct stream *stream, const struct note *note)
{
    struct process *process = stream->process;
    switch (note->type) {
    case NOTE_PROCESS:
        process->pid = (pid_t)note_value(note, 0);
        process->launch_rank = (int)(note_value(note, 1) % INT32_MAX) - 1;
        process->launch_size = (int)(note_value(note, 2) % INT32_MAX) - 1;
        process->launch_key = note->text ? run_note_text(run, note) : process->launch_key;
        break;
    case NOTE_THREAD:
        stream->thread_id = (pid_t)note_value(note, 0);
        if (stream->model == MODEL_NONE)
            stream->model = (enum programming_model)note_value(note, 1);
        return STEP_PAUSE;
    case NOTE_AFTER:
        stream->awaited_stream = stream_named_by(stream->number, note_value(note, 0));
        stream->awaited_position = note_value(note, 1);
        return stream_is_held(run, stream) ? STEP_PAUSE : STEP_GO_ON;
    case NOTE_REPEATS:
        stream->repeats += note_value(note, 0);
        stream->seen.unwritten_repeats = 0;
        break;
    case NOTE_SIGNAL:
        take_signal(stream, note);
        break;
    case NOTE_SURVIVED:
        process->fault = (struct caught_signal){0};
        break;
    case NOTE_EXIT:
        process->exit = (struct process_exit){.time = node_time(stream->node, note_value(note, 0)),
                                              .stack = stream_site(stream, note_value(note, 1)),
                                              .status = (uint8_t)note_value(note, 2)};
        break;
    default:
        break;
    }
    return STEP_GO_ON;
}

static void begin_look(struct run *run, const struct note *note)
{
    run->has_look = true;
    run->look_ms = note_value(note, 0);
    run->stall_ms = note_value(note, 1);
    FOR_EACH (process, run->processes)
        process_forget_look(*process);
}

static void apply_process_observation(struct process *process, const struct stream *agent,
                                      const struct note *note)
{
    struct task *task = process_task(process, (pid_t)note_value(note, 1));
    if (note->type == NOTE_ENDED) {
        process->end = (struct process_end){.happened = true,
                                            .time = node_time(agent->node, note_value(note, 1)),
                                            .order = note_value(note, 2),
                                            .has_status = note_value(note, 3) != 0,
                                            .wait_status = (uint16_t)(note_value(note, 3) - 1)};
    } else if (note->type == NOTE_PROCESS_STOP) {
        process->stop = (enum stop_reason)note_value(note, 1);
        process->end = (struct process_end){0};
    } else if (note->type == NOTE_UNRECORDED) {
        process->is_unrecorded = true;
    } else if (note->type == NOTE_TASK_STATE && !task) {
        arrput(process->tasks,
               ((struct task){(pid_t)note_value(note, 1), (enum task_state)note_value(note, 2), NULL}));
    } else if (note->type == NOTE_STACK && task) {
        task->stack = stream_site(agent, note_value(note, 2));
    }
}

/* Ctrl-C reaches the launcher too, which may end ranks before the agent has heard of it. They stood where
 * they died. */
static void undo_ends_caused_by_signal(struct run *run)
{
    FOR_EACH (each, run->processes) {
        struct process *process = *each;
        if (process->end.time + SIGNAL_RACE_NS > run->stop.time && !process->fault.number)
            process->end = (struct process_end){0};
    }
}

static struct stream_state read_stream_state(const struct note *note)
{
    uint64_t work = note_value(note, STATE_WORK);
    return (struct stream_state){.quiet_ms = note_value(note, STATE_QUIET),
                                 .unwritten_repeats = note_value(note, STATE_REPEATS),
                                 .is_polling = note_value(note, STATE_IS_POLLING),
                                 .polls_are_measured = work != 0,
                                 .work_per_poll_ns = work ? work - 1 : 0,
                                 .queries_between_polls = note_value(note, STATE_QUERIES)};
}

/* It comes before the process's own events. */
static void name_process(struct run *run, uint32_t number, const struct note *note)
{
    if (is_agent_stream(number) || !note->text)
        return;
    char *command_line = text_printable(run_note_text(run, note));
    run_stream(run, number, number)->process->command_line = run_intern(run, command_line);
    free(command_line);
}

static void apply_observation(struct run *run, const struct stream *agent, const struct note *note)
{
    uint32_t subject = stream_named_by(agent->number, note_value(note, 0));
    struct process *process = run_find_process(run, subject);
    struct stream *stream = run_find_stream(run, subject);
    switch (note->type) {
    case NOTE_TROUBLE:
        if (note->text)
            run_add_trouble(run, run_note_text(run, note));
        break;
    case NOTE_LOOK:
        begin_look(run, note);
        break;
    case NOTE_STREAM_STATE:
        if (stream)
            stream->seen = read_stream_state(note);
        break;
    case NOTE_COMMAND_LINE:
        name_process(run, subject, note);
        break;
    case NOTE_SYSTEM_WORD:
        system_word_apply(run, process, note);
        break;
    case NOTE_STOP:
        run->stop = (struct run_stop){.time = note_value(note, 0),
                                      .reason = (enum stop_reason)note_value(note, 1),
                                      .signal = (int)(note_value(note, 2) % NSIG)};
        if (run->stop.reason == STOP_SIGNAL)
            undo_ends_caused_by_signal(run);
        break;
    case NOTE_COMMAND_END:
        run->command_end = (struct process_end){.happened = true,
                                                .has_status = true,
                                                .time = note_value(note, 0),
                                                .wait_status = (uint16_t)note_value(note, 1)};
        break;
    default:
        if (process)
            apply_process_observation(process, agent, note);
    }
}

enum replay_step common_note_apply(struct run *run, struct stream *stream, const struct note *note)
{
    if (note->type == NOTE_MODULE || note->type == NOTE_SCRIPT)
        return define_module(run, stream, note) ? STEP_GO_ON : STEP_MALFORMED;
    if (note->type == NOTE_SITE)
        return define_site(run, stream, note) ? STEP_GO_ON : STEP_MALFORMED;
    if (stream->process)
        return apply_probe_note(run, stream, note);
    if (!node_note_apply(run, note))
        apply_observation(run, stream, note);
    return STEP_GO_ON;
}
