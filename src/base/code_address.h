/* A place in a program's code that means the same in every process and after the run. */
#pragma once

#include <stdint.h>

struct code_address {
    const char *module;   /* absolute path of the executable or shared library; "" if unknown */
    const char *build_id; /* lower-case hex; "" if the module has none */
    uint64_t offset;      /* ELF virtual address inside the instruction: a return address less one */
    /* NULL for machine code. Otherwise `module` is a script, and `offset` is a line of this function in it.
     */
    const char *script_function;
};
