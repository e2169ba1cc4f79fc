/* The functions that an ELF file's symbols name. It borrows the file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "source/elf_file.h"

struct symbol_table;

/* Reads the full symbol table, or the dynamic one of a stripped file. */
struct symbol_table *symbol_table_create(const struct elf_file *file);
void symbol_table_destroy(struct symbol_table *table);

/* The source name of the function that holds `address`, or NULL. The caller frees it. */
char *symbol_table_function_at(struct symbol_table *table, uint64_t address);

/* Where the function with this linker name starts. False if it is undefined or the name is ambiguous. */
bool symbol_table_address_of(struct symbol_table *table, const char *name, uint64_t *address);
