#include "model/tasks/evidence.h"

#include "base/containers.h"
#include "base/text.h"

enum {
    BLOCK_SIZE = 64 * 1024,
    VALUES_PER_STEP = 2,
    KEY_NAME_VALUES = 2
};

enum {
    RUN_LENGTH,
    RUN_STRIDE,
    RUN_WRITER,
    STORED_KEY,
    FREED_DELETER = STORED_KEY,
    FREED_READS,
    FREED_KEY
};

enum {
    USE_STATEMENT,
    USE_OUTPUT,
    USE_WAS_USED,
    USE_UNREAD,
    USE_KEY
};

/* One stream's notes. */
struct reading {
    struct evidence *evidence;
    const struct worker *worker;
    int fragment; /* the latest */
    int first_writer;
    int second_writer;
};

/* Aligned for 32-bit numbers. */
static void *take_room(struct evidence *evidence, size_t size)
{
    size = (size + sizeof(int32_t) - 1) / sizeof(int32_t) * sizeof(int32_t);
    if (!evidence->blocks || size > evidence->room_in_block) {
        arrput(evidence->blocks, allocate(1, BLOCK_SIZE));
        evidence->room_in_block = BLOCK_SIZE;
    }
    evidence->room_in_block -= size;
    return (char *)arrlast(evidence->blocks) + evidence->room_in_block;
}

static const char *read_text(struct evidence *evidence, const struct note *note)
{
    if (!note->text)
        return NULL;
    char *raw = text_format("%.*s", (int)note->text_length, (const char *)note->text);
    for (char *end = strchr(raw, '\n'); end; end = strchr(end, '\n'))
        *end = end[1] ? ' ' : '\0';
    char *printable = text_printable(raw);
    size_t size = strlen(printable) + 1;
    const char *text = memcpy(take_room(evidence, size), printable, size);
    free(printable);
    free(raw);
    return text;
}

/* From a statement + 1, or 0. */
static int read_statement(uint64_t value)
{
    return value <= MAX_STATEMENTS ? (int)value - 1 : NO_STATEMENT;
}

static const int32_t *read_indices(struct evidence *evidence, const uint64_t *values, size_t count,
                                   size_t gap)
{
    int32_t *indices = take_room(evidence, count * sizeof *indices);
    for (size_t i = 0; i < count; i++)
        indices[i] = (int32_t)varint_to_signed(values[i * gap]);
    return indices;
}

static bool read_key(struct evidence *evidence, const struct note *note, size_t start, struct data_key *key)
{
    if (note->count < start + KEY_NAME_VALUES)
        return false;
    size_t count = note->count - start - KEY_NAME_VALUES;
    *key = (struct data_key){note->values[start], (uint32_t)note->values[start + 1], (uint32_t)count,
                             read_indices(evidence, note->values + start + KEY_NAME_VALUES, count, 1)};
    return true;
}

static struct fragment read_trail(struct evidence *evidence, const uint64_t *values, size_t count)
{
    uint32_t depth = (uint32_t)(count / VALUES_PER_STEP);
    struct trail_step *trail = take_room(evidence, depth * sizeof *trail);
    for (uint32_t i = 0; i < depth; i++, values += VALUES_PER_STEP)
        trail[i] = (struct trail_step){read_statement(values[0]), (int32_t)varint_to_signed(values[1])};
    return (struct fragment){.trail = trail, .depth = depth};
}

static bool read_fragment(struct reading *reading, const struct note *note)
{
    struct evidence *evidence = reading->evidence;
    reading->fragment = NO_FRAGMENT;
    if (note->count == 0 || note->values[0] > FRAGMENT_SECOND_WRITER)
        return false;
    struct fragment fragment = read_trail(evidence, note->values + 1, note->count - 1);
    fragment.state = (enum fragment_state)note->values[0];
    fragment.worker = reading->worker;
    reading->fragment = (int)arrlen(evidence->fragments);
    arrput(evidence->fragments, fragment);
    evidence->shows_hang |= fragment.state == FRAGMENT_WAITING;
    if (fragment.state == FRAGMENT_FIRST_WRITER)
        reading->first_writer = reading->fragment;
    else if (fragment.state == FRAGMENT_SECOND_WRITER)
        reading->second_writer = reading->fragment;
    return true;
}

static bool read_foreseen_write(struct reading *reading, const struct note *note)
{
    const size_t first_range = 1 + KEY_NAME_VALUES;
    if (note->count < first_range)
        return false;
    size_t count = (note->count - first_range) / 2;
    const uint64_t *ranges = note->values + first_range;
    struct key_pattern pattern = {.lowest = {note->values[1], (uint32_t)note->values[2], (uint32_t)count,
                                             read_indices(reading->evidence, ranges, count, 2)},
                                  .highest = read_indices(reading->evidence, ranges + 1, count, 2),
                                  .is_open = note->values[0]};
    arrput(reading->evidence->foreseen_writes, ((struct foreseen_write){pattern, reading->fragment}));
    return true;
}

static bool read_part_of_fragment(struct reading *reading, const struct note *note)
{
    struct evidence *evidence = reading->evidence;
    if (reading->fragment == NO_FRAGMENT)
        return false;
    bool waits = evidence->fragments[reading->fragment].state == FRAGMENT_WAITING;
    if (note->type == TASK_NOTE_MAY_WRITE)
        return !waits || read_foreseen_write(reading, note);
    if (note->type == TASK_NOTE_INPUT && waits && note_value(note, 0))
        return true;
    struct fragment_key part = {.fragment = reading->fragment};
    if (!read_key(evidence, note, note->type == TASK_NOTE_OUTPUT ? 0 : 1, &part.key))
        return false;
    if (note->type == TASK_NOTE_LEFT_UNSET)
        arrput(evidence->unset_outputs, part);
    else if (note->type == TASK_NOTE_INPUT && !waits)
        arrput(evidence->input_values,
               ((struct input_value){part.key, part.fragment, read_text(evidence, note)}));
    else if (note->type == TASK_NOTE_INPUT)
        arrput(evidence->missing_inputs, part);
    else if (waits)
        arrput(evidence->promised_outputs, part);
    return true;
}

static bool read_double_write(struct reading *reading, const struct note *note)
{
    struct double_write write = {.first = reading->first_writer,
                                 .second = reading->second_writer,
                                 .first_was_freed = note_value(note, 0)};
    reading->first_writer = reading->second_writer = NO_FRAGMENT;
    if (!read_key(reading->evidence, note, 1, &write.key))
        return false;
    arrput(reading->evidence->double_writes, write);
    return true;
}

static bool read_run(struct evidence *evidence, const struct note *note)
{
    bool is_freed = note->type == TASK_NOTE_FREED;
    uint64_t length = note_value(note, RUN_LENGTH);
    uint64_t stride = length == 1 ? 1 : note_value(note, RUN_STRIDE);
    uint64_t reads = is_freed ? note_value(note, FREED_READS) : 0;
    struct key_run run = {.length = (int64_t)length,
                          .stride = (int64_t)stride,
                          .writer = read_statement(note_value(note, RUN_WRITER)),
                          .deleter =
                              is_freed ? read_statement(note_value(note, FREED_DELETER)) : NO_STATEMENT,
                          .reads_allowed = (int64_t)(uint32_t)reads - 1,
                          .is_freed = is_freed};
    if (length == 0 || stride == 0 || length - 1 > UINT32_MAX / stride ||
        !read_key(evidence, note, is_freed ? FREED_KEY : STORED_KEY, &run.first))
        return false;
    if (length > 1 && (run.first.count == 0 || key_run_end(&run) > INT32_MAX))
        return false;
    arrput(evidence->runs, run);
    return true;
}

static void read_use(struct evidence *evidence, const struct note *note)
{
    struct output_use use = {.statement = read_statement(note_value(note, USE_STATEMENT) + 1),
                             .output = (uint32_t)note_value(note, USE_OUTPUT),
                             .was_used = note_value(note, USE_WAS_USED),
                             .unread = note_value(note, USE_UNREAD)};
    use.has_example = read_key(evidence, note, USE_KEY, &use.example);
    arrput(evidence->uses, use);
}

static void read_summary(struct reading *reading, const struct note *note)
{
    struct evidence *evidence = reading->evidence;
    uint64_t first = note_value(note, 0);
    if (note->type == TASK_NOTE_FAILURE && note->text)
        arrput(evidence->failures, ((struct stated_failure){reading->worker, read_text(evidence, note)}));
    else if (note->type == TASK_NOTE_OVER_LIMIT)
        arrput(evidence->excesses, ((struct excess){reading->worker->stream->process->task_rank->rank,
                                                    first == LIMIT_GRAPH ? LIMIT_GRAPH : LIMIT_MEMORY,
                                                    note_value(note, 1), note_value(note, 2)}));
    else if (note->type == TASK_NOTE_CENSUS)
        arrput(evidence->holdings, ((struct holding){read_statement(first + 1), note_value(note, 1),
                                                     note_value(note, 2), note_value(note, 3)}));
    else if (note->type == TASK_NOTE_FORGOTTEN && !evidence_has_forgotten(evidence, (uint32_t)first))
        arrput(evidence->forgotten, (uint32_t)first);
    else if (note->type == TASK_NOTE_USE)
        read_use(evidence, note);
}

static bool read_note(struct reading *reading, const struct note *note)
{
    switch (note->type) {
    case TASK_NOTE_FRAGMENT:
        return read_fragment(reading, note);
    case TASK_NOTE_INPUT:
    case TASK_NOTE_OUTPUT:
    case TASK_NOTE_MAY_WRITE:
    case TASK_NOTE_LEFT_UNSET:
        return read_part_of_fragment(reading, note);
    case TASK_NOTE_WRITTEN_TWICE:
        return read_double_write(reading, note);
    case TASK_NOTE_STORED:
    case TASK_NOTE_FREED:
        return read_run(reading->evidence, note);
    default:
        read_summary(reading, note);
        return true;
    }
}

static void read_notes(struct evidence *evidence, const struct worker *worker)
{
    struct reading reading = {evidence, worker, NO_FRAGMENT, NO_FRAGMENT, NO_FRAGMENT};
    struct cursor in = {worker->notes, worker->notes + arrlen(worker->notes)};
    while (in.at < in.end) {
        uint64_t type = 0;
        struct note note;
        if (!cursor_varint(&in, &type) || !note_decode(&in, (unsigned)type, &note)) {
            evidence->is_complete = false;
            return;
        }
        evidence->is_complete &= read_note(&reading, &note);
    }
}

/* If its trail makes no sense, the fragment is known by its statement alone. */
static void read_latest_entry(struct evidence *evidence, const struct worker *worker)
{
    uint64_t values[NOTE_MAX_VALUES];
    size_t count = 0;
    uint64_t size = 0;
    struct cursor in = {worker->entry, worker->entry ? worker->entry + arrlen(worker->entry) : NULL};
    if (cursor_varint(&in, &size) && size <= (uint64_t)(in.end - in.at)) {
        in.end = in.at + size;
        while (count < NOTE_MAX_VALUES && cursor_varint(&in, &values[count]))
            count++;
    }
    struct fragment fragment = read_trail(evidence, values, count);
    if (fragment.depth == 0 || fragment_statement(&fragment) != worker->statement)
        fragment = read_trail(evidence, VALUES(TRAIL_ELISION, 0, (uint64_t)worker->statement + 1, 0));
    fragment.worker = worker;
    fragment.is_entry = true;
    arrput(evidence->entered, fragment);
}

struct evidence *evidence_read(const struct task_job *job)
{
    struct evidence *evidence = NEW(struct evidence);
    enum task_ending ending = ENDING_FINISHED;
    evidence->is_complete = task_job_has_told_all(job);
    evidence->shows_hang = task_job_ending(job, &ending) && ending == ENDING_HANG;
    FOR_EACH (rank, job->ranks) {
        FOR_EACH (worker, (*rank)->workers) {
            if ((*worker)->notes)
                read_notes(evidence, *worker);
            if ((*worker)->statement != NO_STATEMENT && !(*rank)->process->is_unrecorded)
                read_latest_entry(evidence, *worker);
        }
    }
    return evidence;
}

void evidence_destroy(struct evidence *evidence)
{
    if (!evidence)
        return;
    FOR_EACH (block, evidence->blocks)
        free(*block);
    arrfree(evidence->blocks);
    arrfree(evidence->fragments);
    arrfree(evidence->entered);
    arrfree(evidence->missing_inputs);
    arrfree(evidence->promised_outputs);
    arrfree(evidence->foreseen_writes);
    arrfree(evidence->runs);
    arrfree(evidence->forgotten);
    arrfree(evidence->input_values);
    arrfree(evidence->unset_outputs);
    arrfree(evidence->double_writes);
    arrfree(evidence->failures);
    arrfree(evidence->excesses);
    arrfree(evidence->holdings);
    arrfree(evidence->uses);
    free(evidence);
}

bool evidence_has_forgotten(const struct evidence *evidence, uint32_t declaration)
{
    FOR_EACH (forgotten, evidence->forgotten) {
        if (*forgotten == declaration)
            return true;
    }
    return false;
}
