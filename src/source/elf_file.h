/* An executable, shared library or debug file, mapped for reading. */
#pragma once

#include <gelf.h>
#include <time.h>

struct elf_file {
    int descriptor;
    Elf *elf;
    char *build_id; /* lower-case hex; "" if it has none */
    struct timespec modified;
};

/* NULL if the file is missing, is not ELF or has another build id. */
struct elf_file *elf_file_open(const char *path, const char *build_id);
void elf_file_close(struct elf_file *file);

/* The first section of an SHT_ type, or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, GElf_Word type);
