#include "source/debug_file.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "source/source_path.h"

enum {
    BUILD_ID_FOLDER_DIGITS = 2
};
static const uint32_t CRC32_POLYNOMIAL = 0xEDB88320;

static uint32_t debug_link_checksum(Elf *elf)
{
    uint32_t table[UCHAR_MAX + 1];
    for (uint32_t byte = 0; byte < COUNT_OF(table); byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < CHAR_BIT; bit++)
            remainder = (remainder >> 1) ^ ((remainder & 1) ? CRC32_POLYNOMIAL : 0);
        table[byte] = remainder;
    }
    size_t size = 0;
    const unsigned char *bytes = (const unsigned char *)elf_rawfile(elf, &size);
    uint32_t checksum = UINT32_MAX;
    for (size_t i = 0; bytes && i < size; i++)
        checksum = table[(checksum ^ bytes[i]) & UCHAR_MAX] ^ (checksum >> CHAR_BIT);
    return ~checksum;
}

static struct elf_file *open_by_build_id(const char *build_id, const char *debug_root)
{
    if (strlen(build_id) <= BUILD_ID_FOLDER_DIGITS)
        return NULL;
    char *path = text_format("%s/.build-id/%.*s/%s.debug", debug_root, BUILD_ID_FOLDER_DIGITS, build_id,
                             build_id + BUILD_ID_FOLDER_DIGITS);
    struct elf_file *file = elf_file_open(path, build_id);
    free(path);
    return file;
}

static struct elf_file *open_linked_file(const char *path, const char *build_id, uint32_t checksum)
{
    struct elf_file *file = elf_file_open(path, build_id);
    /* The checksum reads the whole file, so it serves only where no build id has proved the match. */
    if (file && build_id[0] == '\0' && debug_link_checksum(file->elf) != checksum) {
        elf_file_close(file);
        return NULL;
    }
    return file;
}

static struct elf_file *open_by_debug_link(const struct elf_file *binary, const char *binary_path,
                                           const char *debug_root)
{
    GElf_Word checksum = 0;
    const char *name = dwelf_elf_gnu_debuglink(binary->elf, &checksum);
    if (!name)
        return NULL;
    char *folder = source_path_real_folder(binary_path);
    char *candidates[] = {
        text_format("%s/.debug/%s", folder, name),
        text_format("%s%s/%s", debug_root, folder, name),
        /* Last, because the link may repeat the stripped binary's own name. */
        text_format("%s/%s", folder, name),
    };
    struct elf_file *file = NULL;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (!file)
            file = open_linked_file(candidates[i], binary->build_id, checksum);
        free(candidates[i]);
    }
    free(folder);
    return file;
}

struct elf_file *debug_file_open(const struct elf_file *binary, const char *binary_path,
                                 const char *debug_root)
{
    struct elf_file *file = open_by_build_id(binary->build_id, debug_root);
    return file ? file : open_by_debug_link(binary, binary_path, debug_root);
}
