/* Names a function from its debug information, as its source does. */
#pragma once

#include "source/debug_info.h"

/* The qualified name of a function or of an inlined call's target, or NULL. The caller frees it. */
char *function_name_of(struct debug_info *info, Dwarf_Die *function);
