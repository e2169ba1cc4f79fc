/* One module of a run as it is on disk now. Its symbols are read when first needed. */
#pragma once

#include "source/debug_info.h"
#include "source/symbol_table.h"

struct binary;

/* NULL if the file is missing or is another build. */
struct binary *binary_open(const char *path, const char *build_id);
void binary_close(struct binary *binary);

/* NULL if it has none, and for the libraries that a program runs on, whose lines would not repay the time. */
struct debug_info *binary_debug_info(const struct binary *binary);

/* NULL if it has none. */
Dwarf_CFI *binary_unwind_table(struct binary *binary);

struct symbol_table *binary_symbols(struct binary *binary);
struct timespec binary_modified(const struct binary *binary);
