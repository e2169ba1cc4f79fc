/* How an intercepted call reaches C code on x86-64. This file and loader/entry.S hold all that depends on the
 * processor's calling convention.
 *
 * No MPI function takes a floating-point argument, so any call is a row of machine words, and one handler can
 * serve them all without knowing a library's types. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_ARGUMENTS = 13,
    REGISTER_ARGUMENTS = 6,
    WORD_SPARE = 6, /* keeps the stack aligned; a handler may use it */
    WORD_RETURN_ADDRESS = 7,
    WORD_FIRST_ON_STACK = 8,
    FRAME_WORDS = WORD_FIRST_ON_STACK + MAX_ARGUMENTS - REGISTER_ARGUMENTS,
};

/* The saved argument registers, which lie directly below what the caller put on the stack. */
struct call_frame {
    uintptr_t words[FRAME_WORDS];
};

/* Returned in both result registers, so that it carries MPI_Wtime's double as well as an error code. */
struct call_result {
    uintptr_t word;
    double real;
};

/* `entry` is twice the function's row in the table, plus one if it was called by its PMPI_ name. */
typedef struct call_result call_handler(unsigned entry, struct call_frame *frame);

static inline unsigned word_of_argument(unsigned position)
{
    return position < REGISTER_ARGUMENTS ? position : position - REGISTER_ARGUMENTS + WORD_FIRST_ON_STACK;
}

static inline struct call_result call_forward(void *target, const struct call_frame *frame)
{
    typedef struct call_result any_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                                            uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                                            uintptr_t);
    const uintptr_t *registers = frame->words;
    const uintptr_t *stack = frame->words + WORD_FIRST_ON_STACK;
    // NOLINTBEGIN(readability-magic-numbers): the arguments in order
    return ((any_function *)target)(registers[0], registers[1], registers[2], registers[3], registers[4],
                                    registers[5], stack[0], stack[1], stack[2], stack[3], stack[4], stack[5],
                                    stack[6]);
    // NOLINTEND(readability-magic-numbers)
}

/* The same for a function of at most seven arguments, which spares six stores. */
static inline struct call_result call_forward_few(void *target, const struct call_frame *frame)
{
    typedef struct call_result any_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                                            uintptr_t);
    const uintptr_t *words = frame->words;
    // NOLINTBEGIN(readability-magic-numbers): the arguments in order
    return ((any_function *)target)(words[0], words[1], words[2], words[3], words[4], words[5],
                                    words[WORD_FIRST_ON_STACK]);
    // NOLINTEND(readability-magic-numbers)
}

/* Whether the instruction before a return address calls a named function, and not a pointer. */
static inline bool returns_from_named_call(uintptr_t return_address)
{
    enum {
        RELATIVE_SIZE = 5,
        RELATIVE = 0xE8,
        BY_TABLE_SIZE = 6,
        INDIRECT = 0xFF,
        BY_TABLE = 0x15
    };
    const uint8_t *end = (const uint8_t *)return_address;
    return end[-RELATIVE_SIZE] == RELATIVE ||
           (end[-BY_TABLE_SIZE] == INDIRECT && end[1 - BY_TABLE_SIZE] == BY_TABLE);
}
