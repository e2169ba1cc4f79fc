/* Questions about one DWARF entry. An attribute may be inherited from the entry's origin or declaration. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

#include "source/range_index.h"

/* Limits every walk, because damaged entries can nest without end or refer to each other in a circle. */
enum {
    DIE_DEPTH_LIMIT = 256
};

/* Returns the children in turn: start with `child` zeroed. */
bool die_next_child(Dwarf_Die *parent, Dwarf_Die *child);

/* 0, false or NULL if the attribute is absent. */
int die_number(Dwarf_Die *die, unsigned int attribute_name);
bool die_flag(Dwarf_Die *die, unsigned int attribute_name);
const char *die_string(Dwarf_Die *die, unsigned int attribute_name);
const char *die_linkage_name(Dwarf_Die *die);

/* The file that DW_AT_decl_file or DW_AT_call_file names, as the line table spells it, or NULL. */
const char *die_file(Dwarf_Die *die, unsigned int attribute_name);

/* The entry that first declared a function, which is the one that stands in its class or namespace. */
Dwarf_Die die_declaration(Dwarf_Die *function);

bool die_has_code(Dwarf_Die *die);
bool die_is_fortran(Dwarf_Die *die);

/* Adds the addresses of the entry's code. */
void die_index_code(Dwarf_Die *die, struct range_index *index, size_t value);
