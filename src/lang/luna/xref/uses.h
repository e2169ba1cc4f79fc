/* Who calls each sub and who names each fragment, seen through `let` names and `name` parameters. It knows
 * what a statement may do, not whether it runs. It borrows the program, which must have no errors. */
#pragma once

#include "lang/luna/syntax/ast.h"

enum luna_role {
    LUNA_ROLE_INPUT,      /* the statement waits for it */
    LUNA_ROLE_SIDE_INPUT, /* read by a label or a recommendation, which need not wait */
    LUNA_ROLE_OUTPUT,     /* of an atomic call, or in a >> list */
    LUNA_ROLE_LOOP_RESULT,
    LUNA_ROLE_DELETED,
    LUNA_ROLE_PASSED,   /* to a name parameter of a structured sub */
    LUNA_ROLE_WITHHELD, /* by `drop` or `afterpush` */
    LUNA_ROLE_UNWANTED, /* by a req_count of 0 */
    LUNA_ROLE_TUNED,    /* by any other recommendation */
};

enum luna_effect {
    LUNA_READS,
    LUNA_WRITES,
    LUNA_DELETES,
    LUNA_EXCUSES, /* says that nothing need read it */
    LUNA_EFFECT_COUNT
};

/* Bit k stands for refs with k indices, and the highest bit for all longer ones too. */
typedef uint64_t luna_shapes;

struct luna_use {
    enum luna_role role;
    const struct luna_statement *statement;
    const struct luna_expression *ref;   /* expanded */
    const struct luna_symbol *parameter; /* that it is passed to */
};

struct luna_name_uses {
    const struct luna_use **uses; /* in textual order */
    luna_shapes effects[LUNA_EFFECT_COUNT];
    bool is_mentioned; /* anywhere but in its declaration; also known for symbols that are no fragments */
};

struct luna_sub_uses {
    const struct luna_statement **calls;   /* in its body */
    const struct luna_statement **callers; /* the statements that call it */
};

/* Each array is indexed by id. */
struct luna_uses {
    const struct luna_program *program;
    struct luna_use **of_statement;
    struct luna_name_uses *of_symbol;
    struct luna_sub_uses *of_sub;
};

struct luna_uses *luna_uses_create(const struct luna_program *program);
void luna_uses_destroy(struct luna_uses *uses);

bool luna_names_fragments(const struct luna_symbol *symbol);

/* What the use does to its name, itself or in the subs that it is passed to. */
luna_shapes luna_use_effect(const struct luna_uses *uses, const struct luna_use *use,
                            enum luna_effect effect);

/* Of the ref if that is on its statement's first line, by which a run knows the statement; else the latter's.
 */
struct luna_position luna_use_position(const struct luna_use *use);

luna_shapes luna_shape_of(size_t index_count);

/* The same refs with more indices in front. */
luna_shapes luna_shapes_after(size_t index_count, luna_shapes shapes);
