/* Where code outside a module can enter it. It reads x86-64 machine code, data and relocations without
 * telling them apart, so most of the addresses that it lists start no function. */
#pragma once

#include "source/elf_file.h"
#include "source/entry_kind.h"

/* A vector of distinct addresses in the module's code. The caller frees it. */
uint64_t *entry_points_of(const struct elf_file *file, enum entry_kind kind);
