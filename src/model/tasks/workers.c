#include "model/tasks/workers.h"

#include "base/containers.h"
#include "base/text.h"

enum {
    KIND_ID,
    KIND_SITE,
    KIND_ROLE,
    KIND_FORESEES
};

enum {
    DWELLING_MS = 100
};

struct task_model *task_model_create(struct run *run)
{
    struct task_model *model = NEW(struct task_model);
    model->run = run;
    return model;
}

void task_model_destroy(struct task_model *model)
{
    FOR_EACH (rank, model->ranks) {
        FOR_EACH (worker, (*rank)->workers) {
            arrfree((*worker)->entry);
            arrfree((*worker)->notes);
            free(*worker);
        }
        arrfree((*rank)->workers);
        arrfree((*rank)->statements);
        arrfree((*rank)->declarations);
        free(*rank);
    }
    arrfree(model->ranks);
    free(model);
}

struct worker *task_worker_of(struct task_model *model, struct stream *stream)
{
    if (stream->model_state)
        return stream->model_state;
    struct process *process = stream->process;
    if (!process->task_rank) {
        process->task_rank = NEW(struct task_rank);
        *process->task_rank = (struct task_rank){.process = process, .rank = process->launch_rank};
        arrput(model->ranks, process->task_rank);
    }
    struct worker *worker = NEW(struct worker);
    *worker = (struct worker){.stream = stream, .statement = NO_STATEMENT};
    arrput(process->task_rank->workers, worker);
    stream->model_state = worker;
    return worker;
}

bool worker_dwells(const struct worker *worker)
{
    return worker->is_running && worker->stream->seen.quiet_ms >= DWELLING_MS;
}

bool task_rank_is_lost(const struct task_rank *rank)
{
    return rank->process->end.happened && !rank->process->is_unrecorded && !rank->has_ended;
}

static bool take_identity(struct task_rank *rank, const struct note *note)
{
    uint64_t number = note_value(note, 0);
    uint64_t ranks = note_value(note, 1);
    if (number >= ranks || ranks > MAX_TASK_RANKS)
        return false;
    rank->rank = (int)number;
    rank->ranks = (int)ranks;
    return true;
}

/* One line of a note's text, or NULL if it is empty. */
static const char *line_of_text(struct run *run, const struct note *note, int line)
{
    const char *start = note->text ? run_note_text(run, note) : "";
    for (; line > 0; line--) {
        start += strcspn(start, "\n");
        start += *start != '\0';
    }
    char *raw = text_format("%.*s", (int)strcspn(start, "\n"), start);
    char *printable = text_printable(raw);
    const char *text = printable[0] ? run_intern(run, printable) : NULL;
    free(printable);
    free(raw);
    return text;
}

static bool define_statement(struct run *run, const struct stream *stream, const struct note *note)
{
    struct task_rank *rank = stream->process->task_rank;
    uint64_t id = note_value(note, KIND_ID);
    uint64_t role = note_value(note, KIND_ROLE);
    if (id >= MAX_STATEMENTS)
        return false;
    while (arrlenu(rank->statements) <= id)
        arrput(rank->statements, (struct statement){0});
    rank->statements[id] =
        (struct statement){.name = line_of_text(run, note, 0),
                           .counter_name = line_of_text(run, note, 1),
                           .site = stream_site(stream, note_value(note, KIND_SITE)),
                           .role = role <= TASK_ROLE_WHILE ? (enum task_role)role : TASK_ROLE_BRANCH,
                           .foresees = note_value(note, KIND_FORESEES)};
    return true;
}

static bool define_declaration(struct run *run, const struct stream *stream, const struct note *note)
{
    struct task_rank *rank = stream->process->task_rank;
    uint64_t id = note_value(note, 0);
    uint64_t hidden_indices = note_value(note, 2);
    if (id >= MAX_STATEMENTS || hidden_indices > NOTE_MAX_VALUES)
        return false;
    while (arrlenu(rank->declarations) <= id)
        arrput(rank->declarations, (struct declaration){0});
    rank->declarations[id] = (struct declaration){.name = line_of_text(run, note, 0),
                                                  .site = stream_site(stream, note_value(note, 1)),
                                                  .hidden_indices = (unsigned)hidden_indices};
    return true;
}

static void append_bytes(uint8_t **vector, struct cursor bytes)
{
    size_t size = (size_t)(bytes.end - bytes.at);
    if (size > 0)
        memcpy(arraddnptr(*vector, size), bytes.at, size);
}

/* `record` is the note as it was logged. */
static bool take_own_note(struct run *run, struct worker *worker, const struct note *note,
                          struct cursor record)
{
    struct task_rank *rank = worker->stream->process->task_rank;
    switch (note->type) {
    case TASK_NOTE_WORKER:
        return take_identity(rank, note);
    case TASK_NOTE_KIND:
        return define_statement(run, worker->stream, note);
    case TASK_NOTE_DECLARATION:
        return define_declaration(run, worker->stream, note);
    case TASK_NOTE_END:
        rank->has_ended = true;
        rank->ending =
            note_value(note, 0) <= ENDING_RUNAWAY ? (enum task_ending)note_value(note, 0) : ENDING_ERROR;
        return true;
    default:
        if (note->type < TASK_NOTE_END)
            append_bytes(&worker->notes, record);
        return true;
    }
}

static enum replay_step take_note(struct run *run, struct worker *worker, struct cursor *in)
{
    const uint8_t *start = in->at;
    uint64_t type = 0;
    struct note note;
    if (!cursor_varint(in, &type) || !note_decode(in, (unsigned)type, &note))
        return STEP_MALFORMED;
    if (type < NOTE_FIRST_OF_MODEL)
        return common_note_apply(run, worker->stream, &note);
    return take_own_note(run, worker, &note, (struct cursor){start, in->at}) ? STEP_GO_ON : STEP_MALFORMED;
}

/* Takes entries and returns up to the next note. Returns false if one is malformed. */
static bool skim_fragments(struct worker *worker, struct cursor *in)
{
    struct cursor rest = *in;
    const uint8_t *entry = NULL;
    uint64_t size = 0;
    uint64_t lead = 0;
    uint64_t entries = 0;
    bool is_running = worker->is_running;
    while (rest.at < rest.end) {
        if (*rest.at == RECORD_RETURN) {
            rest.at++;
            is_running = false;
            continue;
        }
        if (*rest.at < RECORD_FIRST_ENTRY)
            break;
        if (!cursor_varint(&rest, &lead) || !cursor_varint(&rest, &size) ||
            !cursor_bytes(&rest, size, &entry))
            return false;
        entries++;
        is_running = true;
    }
    *in = rest;
    worker->is_running = is_running;
    if (entries == 0)
        return true;
    uint64_t statement = lead - RECORD_FIRST_ENTRY;
    worker->stream->entries += entries;
    worker->statement = statement < MAX_STATEMENTS ? (int)statement : NO_STATEMENT;
    ARRAY_CLEAR(worker->entry);
    append_bytes(&worker->entry, (struct cursor){entry, entry + size});
    return true;
}

enum replay_step tasks_replay(struct task_model *model, struct stream *stream, struct cursor *in)
{
    struct worker *worker = task_worker_of(model, stream);
    enum replay_step step = STEP_GO_ON;
    while (step == STEP_GO_ON && in->at < in->end) {
        if (!skim_fragments(worker, in))
            return STEP_MALFORMED;
        if (in->at < in->end)
            step = take_note(model->run, worker, in);
    }
    return step;
}
