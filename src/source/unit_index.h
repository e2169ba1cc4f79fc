/* What one walk over a compilation unit learns: where its functions lie, and what each is nested in.
 * libdw would walk the unit again for every question. */
#pragma once

#include "source/die.h"

struct unit_index;

struct unit_index *unit_index_create(Dwarf_Die *unit);
void unit_index_destroy(struct unit_index *index);

/* The function whose code holds `address`, not counting inlined ones. */
bool unit_index_function_at(struct unit_index *index, Dwarf_Addr address, Dwarf_Die *function);

/* Whether a function that the linker discarded, and left at address 0, is long enough to reach `address`. */
bool unit_index_discarded_code_covers(const struct unit_index *index, Dwarf_Addr address);

/* The namespace, class, module or function around another of these. False at the top level. */
bool unit_index_scope_around(const struct unit_index *index, const Dwarf_Die *inner, Dwarf_Die *outer);

/* The functions that the unit defines, as a vector; those that were only inlined have no code. Borrowed. */
Dwarf_Die *unit_index_functions(const struct unit_index *index);
