/* libparlens-flow: a dataflow runtime for threads and MPI. docs/flow-library.md has a tutorial.
 *
 * A data fragment is a value under a key, and is written once. A computation fragment is a function with
 * arguments, and runs when its inputs exist. Running fragments spawn further ones, and the run ends when none
 * is left. Every process calls parlens_flow_run() with the same program. Without a launcher there is one
 * process, and no MPI is loaded.
 *
 * Functions that take a context may be called only by the fragment that was given it. The others may be
 * called from any thread. Misuse and lack of memory end the process, as parlens_flow_fail() does. */
#ifndef PARLENS_FLOW_H
#define PARLENS_FLOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

enum {
    PARLENS_FLOW_MAX_INDICES = 200,
    PARLENS_FLOW_MAX_KEYS = 4096, /* the inputs of one fragment, and likewise its outputs */
    PARLENS_FLOW_MAX_ARGUMENT_SIZE = 16 * 1024 * 1024,
    PARLENS_FLOW_MAX_THREADS = 255,
    PARLENS_FLOW_UNLIMITED = -1
};

/* Values */

enum parlens_flow_type {
    PARLENS_FLOW_UNSET,
    PARLENS_FLOW_INT,
    PARLENS_FLOW_REAL,
    PARLENS_FLOW_STRING,
    PARLENS_FLOW_BLOCK
};

/* All zeros is an unset value. A string or a block is a counted reference to bytes that its holders share. */
struct parlens_flow_value {
    enum parlens_flow_type type;
    union {
        int64_t integer;
        double real;
        struct parlens_flow_buffer *buffer;
    } as;
};

static inline struct parlens_flow_value parlens_flow_int(int64_t integer)
{
    struct parlens_flow_value value = {PARLENS_FLOW_INT, {integer}};
    return value;
}

static inline struct parlens_flow_value parlens_flow_real(double real)
{
    struct parlens_flow_value value = {PARLENS_FLOW_REAL, {0}};
    value.as.real = real;
    return value;
}

/* The caller owns what these three return. A block is not initialised. It is aligned as malloc() aligns, and
 * to 64 bytes if it has 1,024 or more. */
struct parlens_flow_value parlens_flow_block(size_t size);
struct parlens_flow_value parlens_flow_string(const char *text);
struct parlens_flow_value parlens_flow_share(struct parlens_flow_value value);

void parlens_flow_release(struct parlens_flow_value value);

/* Of a string, with its terminator, or of a block. NULL and 0 for other values. */
void *parlens_flow_bytes(struct parlens_flow_value value);
size_t parlens_flow_size(struct parlens_flow_value value);

/* Keys */

/* One instance of a declaration. It is plain data, which may be passed in any fragment's arguments. */
struct parlens_flow_name {
    uint64_t instance;
    uint32_t declaration;
    uint32_t first_rank;
};

/* x, x[0] and x[0][0] are unrelated. A function that takes a key copies its indices. */
struct parlens_flow_key {
    struct parlens_flow_name name;
    size_t index_count;
    const int32_t *indices;
};

/* The program */

struct parlens_flow_context;

/* For reports. Any part may be NULL or 0. */
struct parlens_flow_source {
    const char *function;
    const char *file;
    int line;
};

/* All roles but the first unfold the graph, and should only spawn. A process runs one such fragment at a
 * time, the earliest in program order, and holds a kind back while many of its children are unfinished. */
enum parlens_flow_role {
    PARLENS_FLOW_COMPUTE,
    PARLENS_FLOW_CALL,   /* of a subprogram */
    PARLENS_FLOW_BRANCH, /* any other step, which reports leave out of a chain of calls */
    PARLENS_FLOW_FOR,    /* runs once for each counter value, on any ranks; it has no inputs or outputs */
    PARLENS_FLOW_WHILE   /* one test of a loop, which goes on by parlens_flow_repeat() */
};

/* One statement of the program. Program order is the order of kinds in their table, then of counters. */
struct parlens_flow_kind {
    const char *name; /* of the function or subprogram that it calls */
    enum parlens_flow_role role;
    void (*run)(struct parlens_flow_context *context);
    /* Optional. After a hang it is called in place of `run`, with the inputs that have arrived, to tell by
     * parlens_flow_may_write() what the fragment or its descendants might have written. */
    void (*foresee)(struct parlens_flow_context *context);
    const char *counter_name; /* NULL if its counter means nothing */
    struct parlens_flow_source source;
    const void *data;
};

/* A family of data fragments. */
struct parlens_flow_declaration {
    const char *name;
    /* Optional. Sets the rank that stores a fragment, which is taken modulo their number, or returns false to
     * leave that to the runtime. It must depend on its arguments alone. */
    bool (*home)(const void *data, const struct parlens_flow_key *key, int64_t *rank);
    unsigned hidden_indices;  /* reports leave out this many leading indices, which only `home` needs */
    unsigned replicate_every; /* if not 0, ranks 0, k, 2k... get copies of uncounted values unasked */
    struct parlens_flow_source source;
    const void *data;
};

struct parlens_flow_program {
    const struct parlens_flow_kind *kinds;
    size_t kind_count;
    const struct parlens_flow_declaration *declarations;
    size_t declaration_count;
    unsigned threads; /* in each process; 0 for PARLENS_FLOW_THREADS, or else its share of the node's cores */
};

/* Fragments */

/* Each is a hint: results never depend on it. */
enum parlens_flow_placement {
    PARLENS_FLOW_ANYWHERE,  /* spread by its for-loops' counters; an idle rank may take it */
    PARLENS_FLOW_ON_RANK,   /* and so are its descendants that name no rank, unless an idle rank takes them */
    PARLENS_FLOW_STEALABLE, /* the same, but an idle rank may take it too */
    PARLENS_FLOW_WITH_OUTPUT /* on the rank that stores its first output, if `home` names one; else anywhere
                              */
};

/* Describes a fragment. Everything that it points to is copied. */
struct parlens_flow_task {
    unsigned kind;
    const void *arguments; /* plain data without pointers, as the fragment may move to another process */
    size_t argument_size;
    const struct parlens_flow_key *inputs; /* a key that is given twice is read once */
    size_t input_count;
    const struct parlens_flow_key *outputs; /* it must set each */
    size_t output_count;
    int32_t counter; /* for a PARLENS_FLOW_FOR, the first value */
    int32_t last;    /* and its last, inclusive */
    enum parlens_flow_placement placement;
    int64_t rank; /* taken modulo the number of ranks */
};

/* Runs `first`, which has no inputs, on rank 0, and all that follows from it. Returns the same on all ranks:
 * 0, or 1 after a hang or another error, which is explained on standard error or by `parlens run`. Call it
 * once in a process. It starts and ends MPI, unless the caller has started it. */
int parlens_flow_run(const struct parlens_flow_program *program, const struct parlens_flow_task *first);

/* During a run. */
int parlens_flow_rank(void);
int parlens_flow_ranks(void);

/* The arguments are aligned for any 8-byte type. All of these are borrowed until the function returns. */
const void *parlens_flow_arguments(const struct parlens_flow_context *context);
const void *parlens_flow_kind_data(const struct parlens_flow_context *context);
int32_t parlens_flow_counter(const struct parlens_flow_context *context);
size_t parlens_flow_input_count(const struct parlens_flow_context *context);
struct parlens_flow_value parlens_flow_input(const struct parlens_flow_context *context, size_t input);

/* A new instance of a declaration, with no data fragment written. */
struct parlens_flow_name parlens_flow_declare(struct parlens_flow_context *context, unsigned declaration);

void parlens_flow_spawn(struct parlens_flow_context *context, const struct parlens_flow_task *task);

/* Takes over the value, which is published when the function returns. It is freed after `reads` fragments
 * have read it, or with PARLENS_FLOW_UNLIMITED when it is deleted. */
void parlens_flow_set(struct parlens_flow_context *context, size_t output, struct parlens_flow_value value,
                      int32_t reads);

/* Frees a data fragment, which need not be written yet. Fragments that have asked for it still get it. */
void parlens_flow_delete(struct parlens_flow_context *context, const struct parlens_flow_key *key);

/* When the function returns, the fragment becomes `task`, under the same parent, and need not have set its
 * outputs. The first keeps the present inputs and numbers the task's after them, for a key that depends on a
 * value. The second starts afresh, for a loop's next test. */
void parlens_flow_continue(struct parlens_flow_context *context, const struct parlens_flow_task *task);
void parlens_flow_repeat(struct parlens_flow_context *context, const struct parlens_flow_task *task);

struct parlens_flow_range {
    int32_t first;
    int32_t last;
};

/* For `foresee`: the keys with one index in each range, and if `is_open` also those with further indices. */
void parlens_flow_may_write(struct parlens_flow_context *context, struct parlens_flow_name name,
                            const struct parlens_flow_range *ranges, size_t range_count, bool is_open);

/* Aborts the process. The message, the running fragment and its inputs become a `crash` finding. */
void parlens_flow_fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
