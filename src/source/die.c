#include "source/die.h"

#include <limits.h>

bool die_next_child(Dwarf_Die *parent, Dwarf_Die *child)
{
    if (!child->addr)
        return dwarf_child(parent, child) == 0;
    return dwarf_siblingof(child, child) == 0;
}

int die_number(Dwarf_Die *die, unsigned int attribute_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute_name, &attribute), &number) != 0)
        return 0;
    return number <= INT_MAX ? (int)number : 0;
}

bool die_flag(Dwarf_Die *die, unsigned int attribute_name)
{
    Dwarf_Attribute attribute;
    bool flag = false;
    return dwarf_formflag(dwarf_attr_integrate(die, attribute_name, &attribute), &flag) == 0 && flag;
}

const char *die_string(Dwarf_Die *die, unsigned int attribute_name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute_name, &attribute));
}

const char *die_linkage_name(Dwarf_Die *die)
{
    const char *name = die_string(die, DW_AT_linkage_name);
    return name ? name : die_string(die, DW_AT_MIPS_linkage_name);
}

/* dwarf_decl_file() will not do: it rejects file 0, which in DWARF 5 is the unit's own. */
const char *die_file(Dwarf_Die *die, unsigned int attribute_name)
{
    enum {
        FIRST_VERSION_WITH_FILE_ZERO = 5
    };
    Dwarf_Attribute attribute;
    Dwarf_Word file_number = 0;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute_name, &attribute), &file_number) != 0)
        return NULL;
    Dwarf_Die unit;
    Dwarf_Half version = 0;
    Dwarf_Files *files = NULL;
    if (!dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    if (file_number == 0 && version < FIRST_VERSION_WITH_FILE_ZERO)
        return NULL;
    return dwarf_filesrc(files, file_number, NULL, NULL);
}

Dwarf_Die die_declaration(Dwarf_Die *function)
{
    Dwarf_Die declaration = *function;
    for (int depth = 0; depth < DIE_DEPTH_LIMIT; depth++) {
        Dwarf_Attribute attribute;
        Dwarf_Die earlier;
        bool has_earlier = dwarf_attr(&declaration, DW_AT_abstract_origin, &attribute) ||
                           dwarf_attr(&declaration, DW_AT_specification, &attribute);
        if (!has_earlier || !dwarf_formref_die(&attribute, &earlier))
            break;
        declaration = earlier;
    }
    return declaration;
}

bool die_has_code(Dwarf_Die *die)
{
    return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

bool die_is_fortran(Dwarf_Die *die)
{
    Dwarf_Die unit;
    if (!dwarf_diecu(die, &unit, NULL, NULL))
        return false;
    switch (dwarf_srclang(&unit)) {
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
        return true;
    default:
        return false;
    }
}

void die_index_code(Dwarf_Die *die, struct range_index *index, size_t value)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    ptrdiff_t position = 0;
    while ((position = dwarf_ranges(die, position, &base, &start, &end)) > 0) {
        /* Code that the linker discarded is left at address 0, where it would cover real code. */
        if (start != 0)
            range_index_add(index, start, end, value);
    }
}
