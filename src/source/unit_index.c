#include "source/unit_index.h"

#include "base/containers.h"

enum {
    TOP_LEVEL = -1
};

struct scope {
    Dwarf_Die die;
    ptrdiff_t outer; /* a position in `scopes`, or TOP_LEVEL */
};

struct unit_index {
    struct scope *scopes; /* in the order of their entries */
    Dwarf_Die *functions;
    struct range_index functions_by_address;
    Dwarf_Addr discarded_code_end;
};

static bool is_named_scope(int tag)
{
    switch (tag) {
    case DW_TAG_subprogram:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return true;
    default:
        return false;
    }
}

static void add_function(struct unit_index *index, Dwarf_Die *function)
{
    die_index_code(function, &index->functions_by_address, arrlenu(index->functions));
    arrput(index->functions, *function);
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    bool is_discarded = dwarf_lowpc(function, &start) == 0 && start == 0;
    if (is_discarded && dwarf_highpc(function, &end) == 0 && end > index->discarded_code_end)
        index->discarded_code_end = end;
}

// NOLINTNEXTLINE(misc-no-recursion): follows a tree of limited depth
static void index_children(struct unit_index *index, Dwarf_Die *parent, ptrdiff_t outer, int depth)
{
    if (depth > DIE_DEPTH_LIMIT)
        return;
    for (Dwarf_Die child = {0}; die_next_child(parent, &child);) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_declaration))
            add_function(index, &child);
        if (is_named_scope(tag)) {
            struct scope scope = {.die = child, .outer = outer};
            arrput(index->scopes, scope);
            index_children(index, &child, arrlen(index->scopes) - 1, depth + 1);
        } else if (tag == DW_TAG_lexical_block) {
            index_children(index, &child, outer, depth + 1);
        }
    }
}

struct unit_index *unit_index_create(Dwarf_Die *unit)
{
    struct unit_index *index = NEW(struct unit_index);
    index_children(index, unit, TOP_LEVEL, 0);
    return index;
}

void unit_index_destroy(struct unit_index *index)
{
    if (!index)
        return;
    arrfree(index->scopes);
    arrfree(index->functions);
    range_index_clear(&index->functions_by_address);
    free(index);
}

bool unit_index_function_at(struct unit_index *index, Dwarf_Addr address, Dwarf_Die *function)
{
    size_t position = 0;
    if (!range_index_find(&index->functions_by_address, address, &position))
        return false;
    *function = index->functions[position];
    return true;
}

bool unit_index_discarded_code_covers(const struct unit_index *index, Dwarf_Addr address)
{
    return address < index->discarded_code_end;
}

static int compare_die_with_scope(const void *die, const void *scope)
{
    const char *wanted = ((const Dwarf_Die *)die)->addr;
    const char *found = ((const struct scope *)scope)->die.addr;
    if (wanted == found)
        return 0;
    return wanted < found ? -1 : 1;
}

bool unit_index_scope_around(const struct unit_index *index, const Dwarf_Die *inner, Dwarf_Die *outer)
{
    if (!index->scopes)
        return false;
    const struct scope *scope =
        bsearch(inner, index->scopes, arrlenu(index->scopes), sizeof *scope, compare_die_with_scope);
    if (!scope || scope->outer == TOP_LEVEL)
        return false;
    *outer = index->scopes[scope->outer].die;
    return true;
}

Dwarf_Die *unit_index_functions(const struct unit_index *index)
{
    return index->functions;
}
