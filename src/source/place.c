#include "source/place.h"

#include "base/containers.h"
#include "source/function_name.h"

static bool find_inner_scope(Dwarf_Die *scope, Dwarf_Addr address, Dwarf_Die *inner)
{
    for (Dwarf_Die child = {0}; die_next_child(scope, &child);) {
        int tag = dwarf_tag(&child);
        bool holds_code = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
        if (holds_code && dwarf_haspc(&child, address) > 0) {
            *inner = child;
            return true;
        }
    }
    return false;
}

/* A vector of the function at `address` and the calls inlined into it there, outermost first. */
static Dwarf_Die *functions_at(struct debug_info *info, Dwarf_Addr address)
{
    Dwarf_Die scope;
    if (!debug_info_function_at(info, address, &scope))
        return NULL;
    Dwarf_Die *functions = NULL;
    arrput(functions, scope);
    for (int depth = 0; depth < DIE_DEPTH_LIMIT && find_inner_scope(&scope, address, &scope); depth++) {
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            arrput(functions, scope);
    }
    return functions;
}

void places_add_at(struct place **places, struct debug_info *info, Dwarf_Addr address)
{
    struct place place = {0};
    if (!debug_info_unit_at(info, address, &place.unit))
        return;
    Dwarf_Die *functions = functions_at(info, address);
    /* libdw mixes the rows of discarded code with the real ones, and no line is better than a wrong one. */
    bool rows_are_mixed = unit_index_discarded_code_covers(debug_info_index_of(info, &place.unit), address);
    Dwarf_Line *row = rows_are_mixed ? NULL : dwarf_getsrc_die(&place.unit, address);
    if (row && dwarf_lineno(row, &place.line) == 0)
        place.file = dwarf_linesrc(row, NULL, NULL);
    else if (functions)
        place.file = die_file(&arrlast(functions), DW_AT_decl_file);

    if (!functions)
        arrput(*places, place);
    for (ptrdiff_t i = arrlen(functions) - 1; i >= 0; i--) {
        place.function = function_name_of(info, &functions[i]);
        arrput(*places, place);
        /* An inlined call records where it stands in the next function out. */
        place.file = die_file(&functions[i], DW_AT_call_file);
        place.line = die_number(&functions[i], DW_AT_call_line);
    }
    arrfree(functions);
}

void places_add_function(struct place **places, struct debug_info *info, Dwarf_Die *function)
{
    struct place place = {
        .function = function_name_of(info, function),
        .file = die_file(function, DW_AT_decl_file),
    };
    dwarf_diecu(function, &place.unit, NULL, NULL);
    arrput(*places, place);
}

void places_free(struct place *places)
{
    FOR_EACH (place, places)
        free(place->function);
    arrfree(places);
}
