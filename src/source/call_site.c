#include "source/call_site.h"

#include "base/containers.h"

static bool read_address(Dwarf_Die *entry, unsigned int attribute_name, Dwarf_Addr *address)
{
    Dwarf_Attribute attribute;
    return dwarf_formaddr(dwarf_attr(entry, attribute_name, &attribute), address) == 0;
}

static bool read_reference(Dwarf_Die *entry, unsigned int attribute_name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr(entry, attribute_name, &attribute), target) != NULL;
}

static void add_call_site(struct call_site **sites, Dwarf_Die *entry)
{
    struct call_site site = {0};
    Dwarf_Addr return_address = 0;
    if (read_address(entry, DW_AT_call_return_pc, &return_address) ||
        read_address(entry, DW_AT_low_pc, &return_address))
        site.address = return_address - 1;
    else if (!read_address(entry, DW_AT_call_pc, &site.address))
        return;
    site.is_tail_call =
        dwarf_hasattr(entry, DW_AT_call_tail_call) || dwarf_hasattr(entry, DW_AT_GNU_tail_call);
    site.has_target = read_reference(entry, DW_AT_call_origin, &site.target) ||
                      read_reference(entry, DW_AT_abstract_origin, &site.target);
    arrput(*sites, site);
}

// NOLINTNEXTLINE(misc-no-recursion): follows a tree of limited depth
static void add_call_sites_in(struct call_site **sites, Dwarf_Die *scope, int depth)
{
    if (depth > DIE_DEPTH_LIMIT)
        return;
    for (Dwarf_Die child = {0}; die_next_child(scope, &child);) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
            add_call_site(sites, &child);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
            add_call_sites_in(sites, &child, depth + 1);
    }
}

struct call_site *call_sites_of(Dwarf_Die *function)
{
    struct call_site *sites = NULL;
    add_call_sites_in(&sites, function, 0);
    return sites;
}
