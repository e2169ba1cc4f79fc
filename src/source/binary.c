#include "source/binary.h"

#include <stdlib.h>

#include "base/library_kind.h"
#include "base/memory.h"
#include "source/debug_file.h"

struct binary {
    struct elf_file *file;
    struct elf_file *debug_file; /* NULL unless the debug information is kept apart */
    struct debug_info *debug_info;
    struct symbol_table *symbols;
    Dwarf_CFI *unwind_table;
};

static void load_debug_info(struct binary *binary, const char *path)
{
    binary->debug_info = debug_info_create(binary->file);
    if (binary->debug_info)
        return;
    binary->debug_file = debug_file_open(binary->file, path, SYSTEM_DEBUG_ROOT);
    if (binary->debug_file)
        binary->debug_info = debug_info_create(binary->debug_file);
}

struct binary *binary_open(const char *path, const char *build_id)
{
    struct elf_file *file = elf_file_open(path, build_id);
    if (!file)
        return NULL;
    struct binary *binary = NEW(struct binary);
    binary->file = file;
    if (library_kind_of(path) == LIBRARY_PROGRAM)
        load_debug_info(binary, path);
    return binary;
}

void binary_close(struct binary *binary)
{
    if (!binary)
        return;
    dwarf_cfi_end(binary->unwind_table);
    symbol_table_destroy(binary->symbols);
    debug_info_destroy(binary->debug_info);
    elf_file_close(binary->debug_file);
    elf_file_close(binary->file);
    free(binary);
}

struct debug_info *binary_debug_info(const struct binary *binary)
{
    return binary->debug_info;
}

Dwarf_CFI *binary_unwind_table(struct binary *binary)
{
    if (!binary->unwind_table)
        binary->unwind_table = dwarf_getcfi_elf(binary->file->elf);
    return binary->unwind_table;
}

struct symbol_table *binary_symbols(struct binary *binary)
{
    if (!binary->symbols) {
        bool kept_apart = binary->debug_file && elf_file_section(binary->debug_file, SHT_SYMTAB);
        binary->symbols = symbol_table_create(kept_apart ? binary->debug_file : binary->file);
    }
    return binary->symbols;
}

struct timespec binary_modified(const struct binary *binary)
{
    return binary->file->modified;
}
