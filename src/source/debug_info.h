/* The DWARF of one file, which it borrows. A compilation unit is read when an address first falls in it. */
#pragma once

#include "source/elf_file.h"
#include "source/unit_index.h"

struct debug_info;

/* NULL if the file describes no compilation unit. */
struct debug_info *debug_info_create(const struct elf_file *file);
void debug_info_destroy(struct debug_info *info);

/* The entry that holds the functions and variables of each unit in turn. False past the last. */
bool debug_info_unit(const struct debug_info *info, size_t index, Dwarf_Die *unit);

bool debug_info_unit_at(struct debug_info *info, Dwarf_Addr address, Dwarf_Die *unit);

/* The function whose code holds `address`, not counting inlined ones. */
bool debug_info_function_at(struct debug_info *info, Dwarf_Addr address, Dwarf_Die *function);

/* The index of the unit that holds an entry. Borrowed. */
struct unit_index *debug_info_index_of(struct debug_info *info, Dwarf_Die *die);
