/* A LuNA program as the interpreter runs it. It is made once, never changes, and lives as long as the
 * process. Lists are stb_ds vectors.
 *
 * A statement becomes a *step*, and each step that runs as a fragment is a kind of the runtime. A loop has a
 * step for its start, one for its iterations or tests, and in a `while` one that writes the result.
 *
 * Whoever launches a step works out its keys, so the fragment carries only the variables that it needs later.
 * A key that depends on data is worked out in a later *stage*, when that data has arrived. */
#pragma once

#include <parlens/flow.h>

#include "base/containers.h"
#include "lang/luna/image.h"
#include "lang/luna/syntax/ast.h"

/* What an expression yields. It owns nothing. */
struct operand {
    enum parlens_flow_type type;
    uint32_t size; /* of a block, or of a string with its terminator */
    union {
        int32_t integer;
        double real;
        const char *bytes;
    };
};

enum node_kind {
    NODE_CONSTANT,
    NODE_INT_VARIABLE, /* plus `constant.integer`, as most indices have that form */
    NODE_VARIABLE,
    NODE_INPUT,
    NODE_OUTPUT, /* what the step has just written */
    NODE_NEGATION,
    NODE_CAST,
    NODE_BINARY,
    NODE_CONDITIONAL,
};

struct node {
    enum node_kind kind;
    enum luna_operator operation;
    enum luna_type type;
    unsigned slot;
    struct operand constant;
    union {
        const struct node *operands[3];
        const struct luna_symbol *variable;
        struct read *read;
        int parameter; /* as in struct output */
    };
    const struct luna_expression *source; /* NULL in an argument of main */
};

/* A ref to a fragment. The hidden indices of a df come first. */
struct key_code {
    const struct luna_expression *source;
    unsigned slot;
    unsigned index_count;
    const struct node **indices;
};

struct read {
    struct key_code key;
    unsigned stage;
    bool is_addressing; /* another key or the placement depends on it */
    unsigned input;
};

enum publication_kind {
    PUBLICATION_COUNTED,
    PUBLICATION_UNLIMITED,
    PUBLICATION_DROPPED
};

/* A recommendation about an output. */
struct publication {
    enum publication_kind kind;
    const struct node *count;
    const struct key_code *key; /* if it is spelled differently, it applies only where the keys are equal */
};

struct output {
    struct key_code key;
    int parameter; /* or -1 for a signal or the result of a `while` */
    struct publication *publications;
    bool may_be_dropped;
};

enum capture_kind {
    CAPTURE_INT,
    CAPTURE_DF,
    CAPTURE_NAME,
    CAPTURE_OPERAND
};

struct capture {
    enum capture_kind kind;
    unsigned slot;
    unsigned declaration; /* of a df */
    const struct luna_symbol *symbol;
};

/* For a parameter or an nfparam of the callee. */
struct argument {
    enum luna_parameter_type type;
    unsigned slot; /* in a structured sub */
    const struct node *value;
    struct key_code name;
};

struct block_df {
    unsigned slot;
    unsigned declaration;
};

struct block {
    struct block_df *dfs;
    struct step **steps;
};

struct sub_code {
    unsigned slot_count;
    struct block body;
    bool *may_write; /* by parameter: whether a call may write to that name, at any depth */
};

enum step_type {
    STEP_ATOMIC,
    STEP_CALL,
    STEP_BRANCH,     /* an `if`, or without a condition a `let` */
    STEP_LOOP_START, /* `next` is an iteration or a test */
    STEP_ITERATION,
    STEP_TEST, /* `next` is the finish */
    STEP_FINISH,
    STEP_FAULT, /* reports, under a statement's own name and line, why it could not be launched */
};

struct step {
    enum step_type type;
    bool is_inline; /* it needs no data and no fragment, so whoever starts it performs it */
    unsigned kind;
    const struct luna_statement *statement; /* NULL in the call of main */
    unsigned slot_count;
    const struct step *fault; /* may be NULL */

    struct capture *captures;
    struct read **reads;  /* in the order of their stages */
    unsigned *stage_ends; /* for each stage, how many reads there are up to its end */
    unsigned last_stage;
    struct output *outputs;
    unsigned output_stage; /* the first in which the outputs' keys are known */
    enum parlens_flow_placement placement;
    const struct node *rank; /* NULL for rank 0 */
    unsigned placement_stage;
    struct key_code *deletions;

    struct argument *arguments;
    luna_call *function;
    const struct node **label_indices; /* for a debugger; none if one of them reads a fragment */
    const struct sub_code *callee;

    const struct node *condition;
    const struct node *first;
    const struct node *last;
    const struct luna_symbol *counter; /* of an iteration, a test or a finish */
    unsigned counter_slot;
    struct block body;
    struct step *next;
};

/* `locator_cyclic x[i][j] => rank`. The slots of its variables are the positions of the key's indices. */
struct home_rule {
    size_t index_count;
    const struct node *rank;
};

struct df_code {
    const struct luna_symbol **hidden;
    struct home_rule *homes;
};

struct code {
    const struct luna_program *program;
    const struct luna_image *image;
    unsigned *slots;           /* by a symbol's id */
    unsigned *declaration_ids; /* the same */
    struct sub_code *subs;     /* by a sub's id */
    struct parlens_flow_kind *kinds;
    struct parlens_flow_declaration *declarations;
    const struct step *entry; /* the call of main */
};
