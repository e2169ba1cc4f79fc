#include "source/debug_info.h"

#include "base/containers.h"

struct indexed_unit {
    Dwarf_CU *key;
    struct unit_index *value;
};

struct debug_info {
    Dwarf *dwarf;
    Dwarf_Die *units;
    struct range_index units_by_address;
    struct indexed_unit *indexes;
};

/* Asks each unit for its addresses, because clang leaves its units out of .debug_aranges. */
static void list_units(struct debug_info *info)
{
    Dwarf_CU *handle = NULL;
    Dwarf_Die unit;
    uint8_t type = 0;
    while (dwarf_get_units(info->dwarf, handle, &handle, NULL, &type, &unit, NULL) == 0) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        die_index_code(&unit, &info->units_by_address, arrlenu(info->units));
        arrput(info->units, unit);
    }
}

struct debug_info *debug_info_create(const struct elf_file *file)
{
    struct debug_info *info = NEW(struct debug_info);
    info->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (info->dwarf)
        list_units(info);
    if (info->units)
        return info;
    debug_info_destroy(info);
    return NULL;
}

void debug_info_destroy(struct debug_info *info)
{
    if (!info)
        return;
    for (ptrdiff_t i = 0; i < hmlen(info->indexes); i++)
        unit_index_destroy(info->indexes[i].value);
    hmfree(info->indexes);
    range_index_clear(&info->units_by_address);
    arrfree(info->units);
    dwarf_end(info->dwarf);
    free(info);
}

bool debug_info_unit_at(struct debug_info *info, Dwarf_Addr address, Dwarf_Die *unit)
{
    size_t position = 0;
    if (!range_index_find(&info->units_by_address, address, &position))
        return false;
    *unit = info->units[position];
    return true;
}

/* With -gsplit-dwarf the binary keeps only the lines, and the functions are in a .dwo file. */
static Dwarf_Die unit_with_functions(const Dwarf_Die *unit)
{
    uint8_t type = 0;
    Dwarf_Die split_unit = {0};
    if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split_unit, NULL, NULL, NULL) != 0)
        return *unit;
    return type == DW_UT_skeleton && split_unit.addr ? split_unit : *unit;
}

bool debug_info_unit(const struct debug_info *info, size_t index, Dwarf_Die *unit)
{
    if (index >= arrlenu(info->units))
        return false;
    *unit = unit_with_functions(&info->units[index]);
    return true;
}

bool debug_info_function_at(struct debug_info *info, Dwarf_Addr address, Dwarf_Die *function)
{
    Dwarf_Die unit;
    if (!debug_info_unit_at(info, address, &unit))
        return false;
    return unit_index_function_at(debug_info_index_of(info, &unit), address, function);
}

struct unit_index *debug_info_index_of(struct debug_info *info, Dwarf_Die *die)
{
    Dwarf_Die unit = *die;
    dwarf_diecu(die, &unit, NULL, NULL);
    unit = unit_with_functions(&unit);
    struct unit_index *index = hmget(info->indexes, unit.cu);
    if (!index) {
        index = unit_index_create(&unit);
        hmput(info->indexes, unit.cu, index);
    }
    return index;
}
