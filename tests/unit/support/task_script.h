/* Writes the streams of an imagined dataflow job as its runtime would, with one worker on each rank. */
#pragma once

#include "analysis/diagnosis.h"
#include "model/replay.h"

/* The program. Each statement is on the line FIRST_LINE plus its id; those from ABSORB on are in ocean(). */
enum imagined_statement {
    MAIN,
    FOR_I,
    WHILE_T,
    PRODUCE,
    CONSUME,
    CALL_OCEAN,
    IF,
    ABSORB,
    WARM,
    RECURSE,
    STATEMENT_COUNT,
    FIRST_LINE = 10,
    ELIDED = -1
};

enum imagined_name {
    X,
    Y,
    INFLOW,
    INFLOW0,
    PLACED, /* its first index is hidden */
    GAIN,   /* in ocean() */
    NAME_COUNT
};

struct numbers {
    const int64_t *values;
    size_t count;
};

#define NUMBERS(...)                                                                             \
    (struct numbers)                                                                             \
    {                                                                                            \
        (const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t) \
    }

/* Statements and their counters, in turn, below MAIN. */
#define TRAIL(...) NUMBERS(MAIN, 0, __VA_ARGS__)

/* A name and its indices. */
#define KEY(...) NUMBERS(0, __VA_ARGS__)
#define KEY_OF(instance, ...) NUMBERS(instance, __VA_ARGS__)

struct task_script {
    uint8_t **streams; /* vectors */
    int rank;          /* whose stream is being written */
};

struct task_script *task_script_create(int ranks);
void task_script_destroy(struct task_script *script);

void task_note(struct task_script *script, unsigned type, const uint64_t *values, size_t count,
               const char *text);

/* The values, and then the key. */
void task_note_key(struct task_script *script, unsigned type, const uint64_t *values, size_t count,
                   struct numbers key);

void task_enters(struct task_script *script, struct numbers trail);
void task_returns(struct task_script *script);
void task_fragment(struct task_script *script, enum fragment_state state, struct numbers trail);

/* A waiting fragment that misses one key. */
void task_waits(struct task_script *script, struct numbers trail, struct numbers key);
void task_also_misses(struct task_script *script, struct numbers key);
void task_would_write(struct task_script *script, struct numbers key);

/* `ranges` is a key with two values for each index. */
void task_may_write(struct task_script *script, bool is_open, struct numbers ranges);
void task_stored(struct task_script *script, int writer, struct numbers first, uint64_t count,
                 uint64_t stride);

/* Every rank writes its last note. */
void task_script_end(struct task_script *script, enum task_ending ending);

struct replay *task_script_replay(const struct task_script *script);

/* Destroys the script. It fails unless a replay from a checkpoint gives the same. */
struct diagnosis *task_script_diagnose(struct task_script *script);
