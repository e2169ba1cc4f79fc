#include "source/elf_file.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "source/regular_file.h"

static char *read_build_id(Elf *elf)
{
    const void *bytes = NULL;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);
    char *hex = text_copy("");
    for (ssize_t i = 0; i < length; i++)
        text_append(&hex, "%02x", ((const unsigned char *)bytes)[i]);
    return hex;
}

struct elf_file *elf_file_open(const char *path, const char *build_id)
{
    int descriptor = regular_file_open(path);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    struct elf_file *file = NEW(struct elf_file);
    file->descriptor = descriptor;
    file->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    struct stat status;
    if (elf_kind(file->elf) == ELF_K_ELF && fstat(descriptor, &status) == 0) {
        file->modified = status.st_mtim;
        file->build_id = read_build_id(file->elf);
        if (strcmp(file->build_id, build_id) == 0)
            return file;
    }
    elf_file_close(file);
    return NULL;
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    close(file->descriptor);
    free(file->build_id);
    free(file);
}

Elf_Scn *elf_file_section(const struct elf_file *file, GElf_Word type)
{
    for (Elf_Scn *section = elf_nextscn(file->elf, NULL); section;
         section = elf_nextscn(file->elf, section)) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return section;
    }
    return NULL;
}
