/* Finds a binary's separate debug file where GDB would, on this machine only. */
#pragma once

#include "source/elf_file.h"

#define SYSTEM_DEBUG_ROOT "/usr/lib/debug"

/* Looks by build id under `debug_root`, then by .gnu_debuglink. NULL if no file of this very build is there.
 */
struct elf_file *debug_file_open(const struct elf_file *binary, const char *binary_path,
                                 const char *debug_root);
