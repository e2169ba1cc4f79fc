/* Questions about the variables of a stopped call, and their answers. */
#pragma once

#include "base/code_address.h"
#include "source/variables/data_type.h"

enum variable_place {
    VARIABLE_IN_FRAME,    /* at an offset from the frame's stack pointer */
    VARIABLE_IN_REGISTER, /* by DWARF's number */
    VARIABLE_IN_STATIC,   /* at an address of the module */
};

enum variable_quest {
    QUEST_OBJECT,         /* the variables that lie there */
    QUEST_POINTER,        /* what the pointers there point to */
    QUEST_MEMBER_POINTER, /* the same for a pointer inside that, at the offset `member` */
};

struct variable_question {
    struct code_address code; /* a frame's call; the offset is 0 for a module that has no frame */
    const char *callee;       /* the MPI function at the end of the stack */
    enum variable_quest quest;
    enum variable_place place;
    uint64_t position;
    uint64_t member;
    uint64_t within; /* 0, or an offset + 1 in what a pointer points to: asks for the member there instead */
    uint64_t frame_size;
    uint64_t frame_pointer; /* its offset from the stack pointer + 1, or 0 */
};

/* Stored: never change a number. */
enum variable_trait {
    VARIABLE_IS_CERTAIN = 1 << 0, /* it is alive there, and no nameless temporary can have its memory */
    VARIABLE_IS_FORTRAN = 1 << 1,
    /* What the statement of the call in the variable's own function shows. */
    VARIABLE_IS_NAMED = 1 << 2,
    VARIABLE_IS_CAST = 1 << 3, /* or given to a function that may cast it */
    VARIABLE_IS_INDEXED = 1 << 4,
    VARIABLE_IS_AT_CALLEE = 1 << 5, /* the statement calls the MPI function itself */
    VARIABLE_IS_GENERIC = 1 << 6,   /* a Fortran dummy argument that may stand for any type */
    VARIABLE_IS_DISPLACED = 1 << 7, /* the statement may mean an address behind it */
    VARIABLE_SELECTS_MEMBER = 1 << 8,
    VARIABLE_IS_CHOICE = 1 << 9, /* one side of a conditional operator */
    /* What else is known of it. */
    VARIABLE_LACKS_SOURCE = 1 << 10, /* so that the statement shows nothing */
    VARIABLE_IS_TARGET = 1 << 11,    /* no pointer, but the object that the place points to */
    VARIABLE_IS_ROW = 1 << 12,       /* one of an array of pointers */
};

enum {
    ARGUMENT_ELSEWHERE = 15 /* stands for all later arguments, and for a use as an index in any */
};

/* A bit for each argument of the MPI call. */
struct argument_set {
    unsigned named;
    unsigned addressed; /* it is &name[...], name[...] or name + ... */
};

/* Its strings are printable. */
struct variable {
    char *name;                   /* such as "grid->cells" for a pointer that is a member */
    const struct data_type *type; /* for a pointer, of one item that it points to */
    int64_t offset;               /* of the place in an object */
    char *file;                   /* of its declaration; may be NULL */
    int line;
    unsigned traits;
    struct argument_set arguments;
};
