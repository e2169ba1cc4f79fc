/* A LuNA program, resolved and typed. luna_load() makes one, and it never changes afterwards, so any thread
 * may read it. The program owns all that it points to. Lists are stb_ds vectors, and NULL is an empty one.
 * Each `id` is the node's place in the program's vector of such nodes. bounds.h limits the tree's depth, so
 * its users may recurse. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct luna_file {
    const char *name; /* by which it was opened */
    const char *text; /* its bytes as they are, and a terminator */
    size_t size;
};

/* Text that a macro made has the position of the outermost use. */
struct luna_position {
    const struct luna_file *file;
    const char *macro; /* the name at that use, or NULL */
    int line;          /* from 1; 0 for a file as a whole */
    int column;        /* from 1, in characters; a tab is one */
    size_t offset;     /* in the file's bytes */
};

/* Expressions */

/* An int and a real convert to each other wherever one is wanted, and both to a string. */
enum luna_type {
    LUNA_TYPE_INT,
    LUNA_TYPE_REAL,
    LUNA_TYPE_STRING,
    LUNA_TYPE_DYNAMIC /* a fragment, or arithmetic on fragments and ints: the tags decide at run time */
};

enum luna_expression_kind {
    LUNA_INT_LITERAL, /* also `all`, which is -1 */
    LUNA_REAL_LITERAL,
    LUNA_STRING_LITERAL,
    LUNA_REF,         /* the operands are its indices */
    LUNA_NEGATION,    /* one operand */
    LUNA_CAST,        /* of one operand to `type` */
    LUNA_BINARY,      /* two operands */
    LUNA_CONDITIONAL, /* condition, which is truncated to an int; then; else */
};

enum luna_operator {
    LUNA_OR,
    LUNA_AND,
    LUNA_EQUAL, /* this and the next also compare strings */
    LUNA_NOT_EQUAL,
    LUNA_LESS,
    LUNA_LESS_OR_EQUAL,
    LUNA_GREATER,
    LUNA_GREATER_OR_EQUAL,
    LUNA_ADD,
    LUNA_CONCATENATE, /* a `+` where a string is wanted or beside one; reals get six decimals */
    LUNA_SUBTRACT,
    LUNA_MULTIPLY,
    LUNA_DIVIDE,
    LUNA_REMAINDER,
};

struct luna_expression {
    enum luna_expression_kind kind;
    enum luna_type type;
    struct luna_position position; /* of its first token, or of its operator if it is binary or conditional */
    struct luna_expression **operands;
    enum luna_operator operation; /* of a LUNA_BINARY */
    int32_t integer;
    double real;
    const char *text;                 /* a string's value, or a ref's name */
    const struct luna_symbol *symbol; /* of a ref */
    /* The same with every `let` name in it replaced, at all depths: after `let a = x[1]`, a[2] is x[1][2].
     * It is this node if there is none. Expansions share subtrees; bounds.h limits their size as trees. */
    struct luna_expression *expanded;
    unsigned depth; /* these two are of `expanded` */
    unsigned size;
};

/* Names */

enum luna_symbol_kind {
    LUNA_SYMBOL_DF,
    LUNA_SYMBOL_NAME_PARAMETER,
    LUNA_SYMBOL_VALUE_PARAMETER, /* a plain value of dynamic type, awaited before the call */
    LUNA_SYMBOL_SCALAR_PARAMETER,
    LUNA_SYMBOL_NFPARAM, /* an int that only locators and the values of other nfparams read */
    LUNA_SYMBOL_COUNTER,
    LUNA_SYMBOL_LET,
    LUNA_SYMBOL_PATTERN, /* an index of a locator map */
    LUNA_SYMBOL_LABEL,   /* one for each name in a sub */
};

/* Only the first two kinds name fragments. Only they, labels and a `let` of a fragment take indices. */
struct luna_symbol {
    enum luna_symbol_kind kind;
    enum luna_type type;
    unsigned id;
    unsigned index; /* among its sub's parameters or nfparams, its df line, its `let` or its pattern */
    const char *name;
    struct luna_position position;
    /* Where it is visible: a parameter, an nfparam or a label in its sub's body, a counter or a binding in
     * its statement's. For a pattern variable, the body that holds or precedes the map. */
    const struct luna_body *body;
    struct luna_expression *value;     /* of a LUNA_SYMBOL_LET */
    const struct luna_rule **locators; /* the maps that concern it, innermost first */
};

/* Recommendations. A list such as `request a, b;` gives one rule for each item. */

enum luna_rule_kind {
    LUNA_RULE_REQUEST,             /* ref */
    LUNA_RULE_REQUEST_PRELIMINARY, /* ref */
    LUNA_RULE_REQ_COUNT,           /* ref, value */
    LUNA_RULE_REQ_UNLIMITED,       /* ref */
    LUNA_RULE_DELETE,              /* ref; also each item of a --> list */
    LUNA_RULE_AFTERPUSH,           /* ref; value is a ref to a label */
    LUNA_RULE_WAIT,                /* ref */
    LUNA_RULE_DROP,                /* ref */
    LUNA_RULE_PLACE,               /* `locator_cyclic: value;` */
    LUNA_RULE_CYCLIC_MAP,          /* name, pattern, value, targets */
    LUNA_RULE_REPLICATING_MAP,     /* the same */
    LUNA_RULE_STEALABLE,
    LUNA_RULE_NFPARAM,       /* of a sub: nfparam */
    LUNA_RULE_NFPARAM_VALUE, /* on a call: nfparam, which is the callee's; value */
    LUNA_RULE_TUNING,        /* `unroll_at_once`, which has no effect */
    LUNA_RULE_IGNORED,       /* an unknown word, or a known one in a form or a place where it means nothing */
};

/* Fields that its kind does not list are NULL. */
struct luna_rule {
    enum luna_rule_kind kind;
    const char *word; /* as written, or "-->" */
    struct luna_position position;
    const struct luna_statement *statement; /* NULL for a sub's own rules */
    struct luna_expression *ref;            /* its expansion is a ref to a fragment */
    struct luna_expression *value;
    const struct luna_symbol *nfparam;
    const char *name;
    struct luna_symbol **pattern;
    /* What a map concerns: the df or name parameter that is visible by its name, any df of that name that is
     * declared further in, and the label. A map of a `let` name, or of an unknown one, has none. */
    const struct luna_symbol **targets;
};

/* Statements */

enum luna_statement_kind {
    LUNA_CALL,
    LUNA_FOR,
    LUNA_WHILE,
    LUNA_IF,
    LUNA_LET,
};

struct luna_statement {
    enum luna_statement_kind kind;
    unsigned id;                   /* in textual order: a statement comes before those in its body */
    struct luna_position position; /* of its keyword, or of the name that it calls */
    const struct luna_body *parent;
    /* Those of a `while` see its counter. Maps also see the names of the body. A `let` has only maps. */
    struct luna_rule **rules;

    struct luna_expression *label; /* of a call: a ref to a label, or NULL */
    const char *callee_name;
    const struct luna_sub *callee;
    struct luna_expression **arguments; /* one for each parameter; for a `name` it expands to a fragment */
    struct luna_expression **signals;   /* the >> list */

    struct luna_symbol *counter;       /* for, while */
    struct luna_expression *first;     /* for, while */
    struct luna_expression *last;      /* for */
    struct luna_expression *condition; /* while, if */
    struct luna_expression *out;       /* while; it sees the counter */
    struct luna_symbol **bindings;     /* let */
    struct luna_body *body;            /* all but a call */
};

struct luna_body {
    unsigned id;
    const struct luna_sub *sub;
    const struct luna_statement *owner; /* NULL for a sub's own body */
    struct luna_symbol **dfs;
    struct luna_statement **statements;
};

/* Subs */

enum luna_parameter_type {
    LUNA_PARAMETER_INT,
    LUNA_PARAMETER_REAL,
    LUNA_PARAMETER_STRING,
    LUNA_PARAMETER_VALUE,
    LUNA_PARAMETER_NAME,
};

struct luna_parameter {
    enum luna_parameter_type type;
    const char *name; /* NULL if an import gives none */
    struct luna_position position;
    const struct luna_symbol *symbol; /* in a structured sub */
};

/* C++ text as it is in the file, without the delimiters. */
struct luna_foreign {
    const char *text;
    struct luna_position position; /* of its first character */
    bool wants_braces;             /* it was written ${{ $}}; as a function's body it needs a pair */
};

enum luna_sub_kind {
    LUNA_SUB_IMPORT,
    LUNA_SUB_FOREIGN, /* `C++ sub` */
    LUNA_SUB_STRUCTURED,
};

struct luna_sub {
    enum luna_sub_kind kind;
    unsigned id;
    const char *name;              /* by which it is called */
    struct luna_position position; /* of that name */
    struct luna_parameter *parameters;
    const char *c_name;       /* of an import */
    struct luna_foreign code; /* of a `C++ sub` */
    struct luna_body *body;   /* this and the next two: of a structured sub */
    struct luna_rule **rules; /* maps, nfparams and ignored ones */
    struct luna_symbol **nfparams;
    const struct luna_sub *replacement; /* of a shadowed sub: the definition that counts */
};

/* Errors */

enum luna_error_kind {
    LUNA_ERROR_FILE,   /* the main file cannot be read, or a -D definition is malformed */
    LUNA_ERROR_SYNTAX, /* also the preprocessor's errors, and a passed limit */
    LUNA_ERROR_NAME,
    LUNA_ERROR_TYPE,
    LUNA_ERROR_ARGUMENTS,
};

struct luna_error {
    enum luna_error_kind kind;
    struct luna_position position; /* its file is never NULL */
    const char *message;           /* one printable line, with no position and no full stop */
    const char *advice;            /* the same, or NULL */
    const struct luna_sub *sub;    /* that it lies in, if that is known */
};

/* A macro, as a debugger may use it. */
struct luna_definition {
    const char *name;
    const char **parameters;
    const char *text;
};

struct luna_program {
    struct luna_file **files;  /* each file that was read, once; the main one is first */
    struct luna_error *errors; /* if there is any, the fields below are empty */

    const struct luna_sub *main;
    struct luna_sub **subs;     /* in textual order */
    struct luna_sub **shadowed; /* definitions that a later one replaced; these have no id, body or rules */
    struct luna_foreign *heads;
    struct luna_statement **statements;
    struct luna_body **bodies;
    struct luna_symbol **symbols;
    struct luna_definition **definitions; /* those in force at the end of the text */

    struct luna_store *store; /* private to the front end */
};
