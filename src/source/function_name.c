#include "source/function_name.h"

#include <string.h>

#include "base/containers.h"
#include "base/text.h"
#include "source/cxx_name.h"
#include "source/symbol_name.h"

static bool is_openmp_body(const char *name)
{
    return name && (strstr(name, "._omp_") || strstr(name, ".omp_"));
}

static bool is_call_operator(const char *name)
{
    return name && strncmp(name, "operator()", strlen("operator()")) == 0;
}

static bool find_scope_around(struct debug_info *info, Dwarf_Die *inner, Dwarf_Die *outer)
{
    Dwarf_Die declaration = die_declaration(inner);
    return unit_index_scope_around(debug_info_index_of(info, &declaration), &declaration, outer);
}

/* clang ties an OpenMP body to its function by nothing but its place in the file. */
static bool find_function_above(struct debug_info *info, Dwarf_Die *body, Dwarf_Die *nearest)
{
    const char *body_file = die_file(body, DW_AT_decl_file);
    int body_line = die_number(body, DW_AT_decl_line);
    int nearest_line = 0;
    Dwarf_Die *functions = unit_index_functions(debug_info_index_of(info, body));
    FOR_EACH (function, functions) {
        int line = die_number(function, DW_AT_decl_line);
        if (line <= nearest_line || line > body_line)
            continue;
        const char *name = dwarf_diename(function);
        const char *file = die_file(function, DW_AT_decl_file);
        if (!name || is_openmp_body(name) || is_call_operator(name))
            continue;
        if (file && body_file && strcmp(file, body_file) == 0) {
            *nearest = *function;
            nearest_line = line;
        }
    }
    return nearest_line > 0;
}

/* The function that an OpenMP body was cut out of, where that is known; otherwise `function` itself. */
static Dwarf_Die function_as_written(struct debug_info *info, Dwarf_Die *function)
{
    Dwarf_Die written = *function;
    for (int depth = 0; depth < DIE_DEPTH_LIMIT; depth++) {
        const char *name = dwarf_diename(&written);
        if (!name)
            name = die_linkage_name(&written);
        if (!is_openmp_body(name))
            break;
        Dwarf_Die host;
        bool is_nested = find_scope_around(info, &written, &host) && dwarf_tag(&host) == DW_TAG_subprogram;
        bool is_anonymous = name[0] == '.';
        if (!is_nested && !(is_anonymous && find_function_above(info, &written, &host)))
            break;
        written = host;
    }
    return written;
}

/* A name that needs no scope put before it, or NULL. */
static char *complete_name(Dwarf_Die *scope)
{
    if (dwarf_tag(scope) != DW_TAG_subprogram && dwarf_tag(scope) != DW_TAG_inlined_subroutine)
        return NULL;
    const char *name = dwarf_diename(scope);
    const char *symbol = die_linkage_name(scope);
    if (symbol && (!name || symbol_name_is_cxx(symbol)))
        return symbol_name_readable(symbol, die_is_fortran(scope));
    if (is_openmp_body(name))
        return symbol_name_readable(name, die_is_fortran(scope));
    return NULL;
}

static void put_in_front(char **qualified, const char *scope_name)
{
    char *longer = *qualified ? text_format("%s::%s", scope_name, *qualified) : text_copy(scope_name);
    free(*qualified);
    *qualified = longer;
}

/* NULL for a scope that the source leaves unnamed. `inner_name` is what the scope holds, or NULL. */
static const char *own_name(Dwarf_Die *scope, const char *inner_name)
{
    const char *name = dwarf_diename(scope);
    bool is_unnamed = !name || name[0] == '<';
    if (!is_unnamed)
        return name;
    bool is_closure = dwarf_tag(scope) != DW_TAG_namespace && is_call_operator(inner_name);
    return is_closure ? CXX_LAMBDA_NAME : NULL;
}

/* Functions that no other file can call have no mangled name, so their scopes have to be collected. */
static char *qualified_name(struct debug_info *info, Dwarf_Die *function)
{
    char *qualified = NULL;
    Dwarf_Die scope = *function;
    for (int depth = 0; depth < DIE_DEPTH_LIMIT; depth++) {
        scope = function_as_written(info, &scope);
        char *complete = complete_name(&scope);
        if (complete) {
            put_in_front(&qualified, complete);
            free(complete);
            break;
        }
        const char *name = own_name(&scope, qualified);
        if (name)
            put_in_front(&qualified, name);
        if (!qualified || !find_scope_around(info, &scope, &scope))
            break;
    }
    return qualified;
}

char *function_name_of(struct debug_info *info, Dwarf_Die *function)
{
    char *qualified = qualified_name(info, function);
    char *name = qualified ? cxx_name_shorten(qualified) : NULL;
    free(qualified);
    return name;
}
