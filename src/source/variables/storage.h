/* Where the variables of a program are kept. Only the simple locations are understood: the rest are left out,
 * and so are the members of COMMON blocks. */
#pragma once

#include "source/debug_info.h"

enum storage_base {
    BASE_REGISTER, /* `position` is DWARF's number of it */
    BASE_MODULE,
    BASE_CALL_FRAME, /* the caller's stack pointer */
    BASE_FRAME_POINTER,
    BASE_STACK_POINTER,
};

/* A variable, or a piece of one. */
struct storage {
    Dwarf_Die variable;
    enum storage_base base;
    int64_t position;
    bool holds_address; /* of the variable, which lies elsewhere */
    bool is_piece;
    int64_t piece_offset; /* in the variable */
    int64_t piece_size;
    bool is_current;   /* in scope, and there at this instruction */
    bool is_home;      /* its own memory, and not perhaps a copy of its value in another's */
    unsigned inlining; /* how many inlined calls it is inside of */
};

/* A vector of what a function keeps in registers at an instruction, and in its frame at any time. */
struct storage *storages_of_function(Dwarf_Die *function, Dwarf_Addr address, Dwarf_CFI *unwind_table);

/* A vector of all static variables, in the order of their addresses. */
struct storage *storages_of_module(struct debug_info *info);
