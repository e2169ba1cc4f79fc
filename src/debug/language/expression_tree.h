/* A parsed expression, which expression.c builds and evaluation.c walks. */
#pragma once

#include "debug/language/expression.h"

enum operation {
    OP_CONSTANT,
    OP_NAME,
    OP_LIST,
    OP_CAST,
    OP_ELEMENT,
    OP_SLICE, /* its ends may be NO_NODE */
    OP_CHOICE,
    OP_OR,
    OP_AND,
    OP_NOT,
    /* These make one number of an array. */
    OP_ISNAN,
    OP_SIZE,
    OP_COUNT,
    OP_LEAST,
    OP_GREATEST,
    OP_SUM,
    /* Comparisons. */
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
    /* The rest go element by element. */
    OP_NEGATE,
    OP_ABS,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_MIN,
    OP_MAX,
    /* On ints only. */
    OP_COMPLEMENT,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_BIT_AND,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT
};

enum {
    NO_NODE = -1,
    MOST_OPERANDS = 3
};

struct expression_node {
    enum operation operation;
    int operands[MOST_OPERANDS]; /* places in `nodes` */
    int *items;                  /* a vector, of a list */
    int height;
    enum gate_element element; /* of a cast, or of a list if it is said */
    size_t name;               /* a place in `names` */
    struct gate_value constant;
};

struct expression {
    struct expression_node *nodes; /* a vector */
    struct pattern **names;        /* a vector */
    int root;
};
