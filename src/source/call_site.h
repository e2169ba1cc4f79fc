/* The calls that an optimising compiler lists for a function, in their DWARF 5 or their older GNU form. */
#pragma once

#include "source/die.h"

struct call_site {
    Dwarf_Addr address; /* inside the calling instruction */
    bool is_tail_call;
    bool has_target; /* false for a call through a pointer */
    Dwarf_Die target;
};

/* The calls in a function and in all that was inlined into it, as a vector. The caller frees it. */
struct call_site *call_sites_of(Dwarf_Die *function);
