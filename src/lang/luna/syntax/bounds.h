/* The front end's limits. docs/luna.md states them. */
#pragma once

enum {
    LUNA_MAX_SOURCE_MIB = 16, /* of all files together; a file counts each time that it is included */
    LUNA_MAX_INCLUDE_DEPTH = 64,
    LUNA_MAX_INCLUDES = 4096,
    LUNA_MAX_CONDITIONAL_DEPTH = 64,
    LUNA_MAX_MACRO_DEPTH = 64,
    LUNA_MAX_MACRO_MIB = 16, /* of all replacement text */
    LUNA_MAX_TOKENS = 2000000,
    LUNA_MAX_NAME_LENGTH = 255,
    LUNA_MAX_LIST_LENGTH = 1000, /* of parameters, of a macro's too */
    LUNA_MAX_STATEMENT_DEPTH = 100,
    LUNA_MAX_EXPRESSION_DEPTH =
        1000, /* a + b + c is 3 deep; this and the next three count `let` names expanded */
    LUNA_MAX_INDICES = 100,
    LUNA_MAX_EXPRESSION_SIZE = 100000,
    LUNA_MAX_PROGRAM_SIZE = 4000000, /* the nodes of all expressions */
    LUNA_MAX_ERRORS = 20,
};

enum {
    LUNA_MAX_SOURCE_BYTES = LUNA_MAX_SOURCE_MIB << 20,
    LUNA_MAX_MACRO_BYTES = LUNA_MAX_MACRO_MIB << 20,
};
