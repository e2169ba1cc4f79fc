#include "task_script.h"

#include "analysis/diagnose.h"
#include "analysis/diagnosis_json.h"
#include "base/text.h"
#include "model/checkpoint/checkpoint.h"
#include "testing.h"

enum {
    MAIN_SCRIPT = 1,
    OCEAN_SCRIPT = 2,
    DECLARATION_LINE = 2
};

static const struct {
    const char *names;
    enum task_role role;
} STATEMENTS[STATEMENT_COUNT] = {
    [MAIN] = {"main", TASK_ROLE_CALL},
    [FOR_I] = {"for\ni", TASK_ROLE_FOR},
    [WHILE_T] = {"while\nt", TASK_ROLE_WHILE},
    [PRODUCE] = {"produce", TASK_ROLE_COMPUTE},
    [CONSUME] = {"consume", TASK_ROLE_COMPUTE},
    [CALL_OCEAN] = {"ocean", TASK_ROLE_CALL},
    [IF] = {"if", TASK_ROLE_BRANCH},
    [ABSORB] = {"absorb", TASK_ROLE_COMPUTE},
    [WARM] = {"warm", TASK_ROLE_COMPUTE},
    [RECURSE] = {"ocean", TASK_ROLE_CALL},
};

static const char *const NAMES[NAME_COUNT] = {"x", "y", "inflow", "inflow0", "placed", "gain"};

void task_note(struct task_script *script, unsigned type, const uint64_t *values, size_t count,
               const char *text)
{
    uint8_t **stream = &script->streams[script->rank];
    size_t used = arrlenu(*stream);
    uint8_t *out = arraddnptr(*stream, note_size_bound(count, text));
    size_t size = (size_t)(note_encode(out, type, values, count, text) - out);
    arrsetlen(*stream, used + size);
}

static void write_program(struct task_script *script)
{
    task_note(script, NOTE_SCRIPT, VALUES(MAIN_SCRIPT), "main\n/nowhere/imagined.fa");
    task_note(script, NOTE_SCRIPT, VALUES(OCEAN_SCRIPT), "ocean\n/nowhere/imagined.fa");
    for (uint64_t id = 0; id < STATEMENT_COUNT; id++) {
        task_note(script, NOTE_SITE,
                  VALUES(0, 0, 0, id < ABSORB ? MAIN_SCRIPT : OCEAN_SCRIPT, FIRST_LINE + id), NULL);
        task_note(script, TASK_NOTE_KIND, VALUES(id, 0, STATEMENTS[id].role, id != RECURSE),
                  STATEMENTS[id].names);
    }
    for (uint64_t id = 0; id < NAME_COUNT; id++) {
        task_note(script, NOTE_SITE,
                  VALUES(0, 0, 0, id < GAIN ? MAIN_SCRIPT : OCEAN_SCRIPT, DECLARATION_LINE), NULL);
        task_note(script, TASK_NOTE_DECLARATION, VALUES(id, 0, id == PLACED), NAMES[id]);
    }
}

struct task_script *task_script_create(int ranks)
{
    struct task_script *script = NEW(struct task_script);
    for (script->rank = 0; script->rank < ranks; script->rank++) {
        arrput(script->streams, NULL);
        task_note(script, NOTE_THREAD, VALUES(1, MODEL_TASKS), NULL);
        task_note(script, TASK_NOTE_WORKER, VALUES((uint64_t)script->rank, (uint64_t)ranks, 0, 1), NULL);
        write_program(script);
    }
    script->rank = 0;
    return script;
}

void task_script_destroy(struct task_script *script)
{
    FOR_EACH (stream, script->streams)
        arrfree(*stream);
    arrfree(script->streams);
    free(script);
}

void task_note_key(struct task_script *script, unsigned type, const uint64_t *values, size_t count,
                   struct numbers key)
{
    uint64_t all[NOTE_MAX_VALUES];
    for (size_t i = 0; i < count; i++)
        all[i] = values[i];
    for (size_t i = 0; i < key.count; i++)
        all[count + i] = i < 2 ? (uint64_t)key.values[i] : varint_from_signed(key.values[i]);
    task_note(script, type, all, count + key.count, NULL);
}

static uint64_t trail_value(struct numbers trail, size_t index)
{
    return index % 2 ? varint_from_signed(trail.values[index]) : (uint64_t)(trail.values[index] + 1);
}

void task_enters(struct task_script *script, struct numbers trail)
{
    uint8_t steps[VARINT_MORE];
    uint8_t *end = steps;
    for (size_t i = 0; i < trail.count; i++)
        end = varint_put(end, trail_value(trail, i));
    uint8_t size = (uint8_t)(end - steps);
    uint8_t **stream = &script->streams[script->rank];
    arrput(*stream, (uint8_t)(RECORD_FIRST_ENTRY + trail.values[trail.count - 2]));
    arrput(*stream, size + 1);
    arrput(*stream, size);
    memcpy(arraddnptr(*stream, size), steps, size);
}

void task_returns(struct task_script *script)
{
    arrput(script->streams[script->rank], RECORD_RETURN);
}

void task_fragment(struct task_script *script, enum fragment_state state, struct numbers trail)
{
    uint64_t values[NOTE_MAX_VALUES] = {state};
    for (size_t i = 0; i < trail.count; i++)
        values[1 + i] = trail_value(trail, i);
    task_note(script, TASK_NOTE_FRAGMENT, values, 1 + trail.count, NULL);
}

void task_waits(struct task_script *script, struct numbers trail, struct numbers key)
{
    task_fragment(script, FRAGMENT_WAITING, trail);
    task_also_misses(script, key);
}

void task_also_misses(struct task_script *script, struct numbers key)
{
    task_note_key(script, TASK_NOTE_INPUT, VALUES(false), key);
}

void task_would_write(struct task_script *script, struct numbers key)
{
    task_note_key(script, TASK_NOTE_OUTPUT, NULL, 0, key);
}

void task_may_write(struct task_script *script, bool is_open, struct numbers ranges)
{
    task_note_key(script, TASK_NOTE_MAY_WRITE, VALUES(is_open), ranges);
}

void task_stored(struct task_script *script, int writer, struct numbers first, uint64_t count,
                 uint64_t stride)
{
    task_note_key(script, TASK_NOTE_STORED, VALUES(count, stride, (uint64_t)writer + 1), first);
}

void task_script_end(struct task_script *script, enum task_ending ending)
{
    for (script->rank = 0; script->rank < arrlen(script->streams); script->rank++)
        task_note(script, TASK_NOTE_END, VALUES(ending), NULL);
    script->rank = 0;
}

struct replay *task_script_replay(const struct task_script *script)
{
    struct replay *replay = replay_create();
    struct batch batch = {0};
    for (uint32_t rank = 0; rank < arrlenu(script->streams); rank++) {
        struct chunk chunk = {
            .stream = rank + 1, .process = rank + 1, .size = arrlenu(script->streams[rank])};
        if (chunk.size > 0)
            memcpy(batch_add(&batch, &chunk), script->streams[rank], chunk.size);
    }
    assert_true(replay_batch(replay, (struct cursor){batch.bytes, batch.bytes + arrlen(batch.bytes)}));
    arrfree(batch.bytes);
    return replay;
}

static struct diagnosis *diagnose_and_destroy(struct replay *replay)
{
    struct source_map *sources = source_map_create();
    struct diagnosis *diagnosis = diagnose_with_history(replay, NULL, sources, &(struct run_folder){0});
    source_map_destroy(sources);
    replay_destroy(replay);
    return diagnosis;
}

struct diagnosis *task_script_diagnose(struct task_script *script)
{
    struct replay *replay = task_script_replay(script);
    task_script_destroy(script);
    uint8_t *checkpoint = checkpoint_of(replay);
    struct replay *resumed = replay_from_checkpoint(checkpoint);
    assert_non_null(resumed);
    arrfree(checkpoint);

    struct diagnosis *diagnosis = diagnose_and_destroy(replay);
    struct diagnosis *again = diagnose_and_destroy(resumed);
    json_t *first = diagnosis_to_json(diagnosis);
    json_t *second = diagnosis_to_json(again);
    assert_true(json_equal(first, second));
    json_decref(first);
    json_decref(second);
    diagnosis_destroy(again);
    return diagnosis;
}
