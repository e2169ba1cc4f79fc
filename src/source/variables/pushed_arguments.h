/* clang places variables from where the stack pointer rests between calls, though it pushes a call's further
 * arguments. The unwind table shows by how much. */
#pragma once

#include <elfutils/libdw.h>
#include <stdint.h>

enum {
    PUSHES_UNKNOWN = -1
};

/* The bytes pushed for the call at an address. Unknown if `table` is NULL, or if the frame is unwound by its
 * frame pointer. */
int64_t pushed_argument_bytes(Dwarf_CFI *table, Dwarf_Addr address);
