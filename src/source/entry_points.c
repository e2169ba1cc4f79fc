#include "source/entry_points.h"

#include <stdbool.h>
#include <string.h>

#include "base/containers.h"

enum {
    OPCODE_LOAD_ADDRESS = 0x8d,
    OPERAND_FORM_MASK = 0xc7,
    OPERAND_RELATIVE_TO_CODE = 0x05,
    BYTES_BEFORE_OPERAND = 2
};

struct scan {
    Elf *elf;
    bool has_fixed_addresses;
    uint64_t code_start;
    uint64_t code_end;
    struct {
        uint64_t key;
        bool value;
    } * found;
};

static void consider(struct scan *scan, uint64_t address)
{
    if (address >= scan->code_start && address < scan->code_end)
        hmput(scan->found, address, true);
}

static void measure_code(struct scan *scan)
{
    GElf_Shdr header;
    for (Elf_Scn *section = elf_nextscn(scan->elf, NULL); section;
         section = elf_nextscn(scan->elf, section)) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        if (header.sh_addr < scan->code_start)
            scan->code_start = header.sh_addr;
        if (header.sh_addr + header.sh_size > scan->code_end)
            scan->code_end = header.sh_addr + header.sh_size;
    }
}

static void scan_code(struct scan *scan, const Elf_Data *data, uint64_t start)
{
    const uint8_t *bytes = data->d_buf;
    int32_t operand = 0;
    for (size_t at = BYTES_BEFORE_OPERAND; at + sizeof operand <= data->d_size; at++) {
        memcpy(&operand, bytes + at, sizeof operand);
        if (bytes[at - BYTES_BEFORE_OPERAND] == OPCODE_LOAD_ADDRESS &&
            (bytes[at - 1] & OPERAND_FORM_MASK) == OPERAND_RELATIVE_TO_CODE)
            consider(scan, start + at + sizeof operand + (uint64_t)operand);
        else if (scan->has_fixed_addresses)
            consider(scan, (uint32_t)operand);
    }
}

static void scan_pointers(struct scan *scan, const Elf_Data *data)
{
    uint64_t pointer = 0;
    for (size_t at = 0; at + sizeof pointer <= data->d_size; at += sizeof pointer) {
        memcpy(&pointer, (const uint8_t *)data->d_buf + at, sizeof pointer);
        consider(scan, pointer);
    }
}

static void scan_relocations(struct scan *scan, Elf_Data *data, const GElf_Shdr *header)
{
    Elf_Data *symbols = elf_getdata(elf_getscn(scan->elf, header->sh_link), NULL);
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        if (type == R_X86_64_RELATIVE)
            consider(scan, (uint64_t)relocation.r_addend);
        else if (type != R_X86_64_JUMP_SLOT &&
                 gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
            consider(scan, symbol.st_value);
    }
}

static void scan_exports(struct scan *scan, Elf_Data *data)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++)
        consider(scan, symbol.st_value);
}

static void scan_section(struct scan *scan, Elf_Scn *section, enum entry_kind kind)
{
    GElf_Shdr header;
    Elf_Data *data =
        gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf || (kind == ENTRY_EXPORTED) != (header.sh_type == SHT_DYNSYM))
        return;
    if (header.sh_type == SHT_DYNSYM)
        scan_exports(scan, data);
    else if (header.sh_type == SHT_RELA)
        scan_relocations(scan, data, &header);
    else if (header.sh_flags & SHF_EXECINSTR)
        scan_code(scan, data, header.sh_addr);
    else if (scan->has_fixed_addresses || (header.sh_flags & SHF_WRITE))
        scan_pointers(scan, data);
}

uint64_t *entry_points_of(const struct elf_file *file, enum entry_kind kind)
{
    GElf_Ehdr header;
    struct scan scan = {.elf = file->elf,
                        .has_fixed_addresses = gelf_getehdr(file->elf, &header) && header.e_type == ET_EXEC,
                        .code_start = UINT64_MAX};
    measure_code(&scan);
    for (Elf_Scn *section = elf_nextscn(file->elf, NULL); section; section = elf_nextscn(file->elf, section))
        scan_section(&scan, section, kind);
    uint64_t *addresses = NULL;
    for (ptrdiff_t i = 0; i < hmlen(scan.found); i++)
        arrput(addresses, scan.found[i].key);
    hmfree(scan.found);
    return addresses;
}
