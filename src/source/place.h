/* Where in the source an address lies, as the debug information tells it. */
#pragma once

#include "source/debug_info.h"

struct place {
    char *function; /* may be NULL */
    const char
        *file; /* as the line table of `unit` spells it; borrowed from the debug information; may be NULL */
    int line;
    Dwarf_Die unit;
};

/* Adds to a vector the places at `address`: the innermost inlined function first, its callers after it. */
void places_add_at(struct place **places, struct debug_info *info, Dwarf_Addr address);

/* Adds a place somewhere in `function`, with line 0. */
void places_add_function(struct place **places, struct debug_info *info, Dwarf_Die *function);

void places_free(struct place *places);
