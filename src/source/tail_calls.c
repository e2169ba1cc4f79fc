#include "source/tail_calls.h"

#include <string.h>

#include "base/containers.h"
#include "source/call_site.h"
#include "source/source_path.h"
#include "source/symbol_name.h"

/* Bounds the work in code where many functions jump to each other. */
enum {
    VISIT_LIMIT = 512
};

enum reach {
    REACH_NEVER,
    REACH_PERHAPS,
    REACH_KNOWN
};

struct search {
    struct binary *binary;
    struct debug_info *info;
    const char *callee;
    const void *chain[TAIL_CALL_CHAIN_LIMIT]; /* the entries of the functions being followed */
    int chain_length;
    int visits;
};

/* What the tail calls of one function add up to. */
struct routes {
    struct place *places; /* of the first known route */
    bool has_known;
    bool has_other; /* one that differs from it, or that cannot be followed */
};

static const char *linker_name(Dwarf_Die *function)
{
    const char *name = die_linkage_name(function);
    return name ? name : dwarf_diename(function);
}

static bool is_callee(const struct search *search, Dwarf_Die *function)
{
    const char *name = linker_name(function);
    if (!name || symbol_name_stands_for(name, search->callee))
        return name != NULL;
    /* A library's function is known by the name that a stack shows. */
    char *readable = symbol_name_readable(name, false);
    bool is_same = strcmp(readable, search->callee) == 0;
    free(readable);
    return is_same;
}

/* A call to a function that was also inlined or cloned may name only what the copies have in common. */
static void add_copies_in_unit(Dwarf_Die **bodies, const struct search *search, Dwarf_Die *caller,
                               Dwarf_Die *target)
{
    Dwarf_Die declaration = die_declaration(target);
    Dwarf_Die *functions = unit_index_functions(debug_info_index_of(search->info, caller));
    FOR_EACH (function, functions) {
        if (die_has_code(function) && die_declaration(function).addr == declaration.addr)
            arrput(*bodies, *function);
    }
}

/* Adds the code that a call to `target` may enter. False if that code is in this module but is not described.
 */
static bool add_bodies(Dwarf_Die **bodies, const struct search *search, Dwarf_Die *caller, Dwarf_Die *target)
{
    const char *name = linker_name(target);
    bool is_external = name && die_flag(target, DW_AT_external);
    uint64_t address = 0;
    Dwarf_Die body = *target;
    /* The linker may have kept another unit's copy of an inline function, so its symbol counts first. */
    bool is_clone = die_has_code(target) && dwarf_hasattr(target, DW_AT_abstract_origin);
    if (is_external && !is_clone && symbol_table_address_of(binary_symbols(search->binary), name, &address)) {
        if (!debug_info_function_at(search->info, address, &body))
            return false;
        arrput(*bodies, body);
    } else if (die_has_code(target)) {
        arrput(*bodies, body);
    } else {
        add_copies_in_unit(bodies, search, caller, target);
    }
    return true;
}

static bool same_text(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

static bool same_place_in_source(const struct place *left, const struct place *right)
{
    return left->line == right->line && same_text(left->file, right->file) &&
           (left->line != 0 || same_text(left->function, right->function));
}

static bool same_places(const struct place *left, const struct place *right)
{
    if (arrlen(left) != arrlen(right))
        return false;
    for (ptrdiff_t i = 0; i < arrlen(left); i++) {
        if (!same_place_in_source(&left[i], &right[i]))
            return false;
    }
    return true;
}

/* Takes over `places`. The compiler may emit one line's call twice, which is still one route. */
static void add_route(struct routes *routes, enum reach reach, struct place *places)
{
    if (reach == REACH_KNOWN && !routes->has_known) {
        routes->has_known = true;
        routes->places = places;
        return;
    }
    if (reach == REACH_PERHAPS || (reach == REACH_KNOWN && !same_places(routes->places, places)))
        routes->has_other = true;
    places_free(places);
}

/* Of a function with several routes, only the function is known. */
static struct place *take_places(struct routes *routes, const struct search *search, Dwarf_Die *function)
{
    if (!routes->has_known || !routes->has_other)
        return routes->places;
    struct place *places = NULL;
    places_free(routes->places);
    places_add_function(&places, search->info, function);
    return places;
}

static bool is_being_followed(const struct search *search, const Dwarf_Die *function)
{
    for (int i = 0; i < search->chain_length; i++) {
        if (search->chain[i] == function->addr)
            return true;
    }
    return false;
}

static enum reach follow_call(struct search *search, Dwarf_Die *caller, struct call_site *site,
                              struct place **places);

// NOLINTNEXTLINE(misc-no-recursion): no deeper than TAIL_CALL_CHAIN_LIMIT
static void add_routes_through(struct routes *routes, struct search *search, Dwarf_Die *function)
{
    /* Going round a circle leads to no exit that the first visit does not see. */
    if (is_being_followed(search, function))
        return;
    if (search->chain_length == TAIL_CALL_CHAIN_LIMIT || ++search->visits > VISIT_LIMIT) {
        routes->has_other = true;
        return;
    }
    search->chain[search->chain_length++] = function->addr;
    struct call_site *sites = call_sites_of(function);
    FOR_EACH (site, sites) {
        if (!site->is_tail_call)
            continue;
        struct place *places = NULL;
        enum reach reach = follow_call(search, function, site, &places);
        if (reach == REACH_KNOWN)
            places_add_at(&places, search->info, site->address);
        add_route(routes, reach, places);
    }
    arrfree(sites);
    search->chain_length--;
}

/* If the call is known to lead to the callee, sets `places` to what lies between them. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than TAIL_CALL_CHAIN_LIMIT
static enum reach follow_call(struct search *search, Dwarf_Die *caller, struct call_site *site,
                              struct place **places)
{
    if (!site->has_target)
        return REACH_PERHAPS;
    if (is_callee(search, &site->target))
        return REACH_KNOWN;
    Dwarf_Die *bodies = NULL;
    if (!add_bodies(&bodies, search, caller, &site->target))
        return REACH_PERHAPS;
    struct routes routes = {0};
    FOR_EACH (body, bodies)
        add_routes_through(&routes, search, body);
    *places = take_places(&routes, search, bodies);
    arrfree(bodies);
    if (routes.has_known)
        return REACH_KNOWN;
    return routes.has_other ? REACH_PERHAPS : REACH_NEVER;
}

void tail_calls_add_places(struct place **places, struct binary *binary, Dwarf_Addr address,
                           const char *callee)
{
    struct search search = {.binary = binary, .info = binary_debug_info(binary), .callee = callee};
    Dwarf_Die caller;
    if (!search.info || !debug_info_function_at(search.info, address, &caller))
        return;
    struct place *skipped = NULL;
    struct call_site *sites = call_sites_of(&caller);
    FOR_EACH (site, sites) {
        if (site->address == address) {
            follow_call(&search, &caller, site, &skipped);
            break;
        }
    }
    FOR_EACH (place, skipped)
        arrput(*places, *place);
    arrfree(skipped);
    arrfree(sites);
}

static bool starts_at(Dwarf_Die *function, Dwarf_Addr address)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t position = 0; (position = dwarf_ranges(function, position, &base, &start, &end)) > 0;) {
        if (start == address)
            return true;
    }
    return false;
}

/* Open MPI's header gives every C++ program a virtual method for each MPI function. */
static bool has_users_place(const struct place *places)
{
    FOR_EACH (place, places) {
        if (!place->file || !source_path_is_system_header(place->file))
            return true;
    }
    return false;
}

/* Handlers that end on the same line of a function that they share differ only in who called it. */
static bool keep_common_places(struct place **kept, const struct place *other)
{
    ptrdiff_t common = 0;
    while (common < arrlen(*kept) && common < arrlen(other) &&
           same_place_in_source(&(*kept)[common], &other[common]))
        common++;
    while (arrlen(*kept) > common)
        free(arrpop(*kept).function);
    return common > 0;
}

bool tail_calls_find_handler(struct place **places, struct binary *binary, const uint64_t *entries,
                             const char *callee)
{
    bool is_clear = true;
    FOR_EACH (entry, entries) {
        struct search search = {.binary = binary, .info = binary_debug_info(binary), .callee = callee};
        Dwarf_Die function;
        if (!is_clear || !debug_info_function_at(search.info, *entry, &function) ||
            !starts_at(&function, *entry))
            continue;
        struct routes routes = {0};
        add_routes_through(&routes, &search, &function);
        struct place *found = take_places(&routes, &search, &function);
        if (!has_users_place(found)) {
            places_free(found);
        } else if (!*places) {
            *places = found;
        } else {
            is_clear = keep_common_places(places, found);
            places_free(found);
        }
    }
    if (!is_clear)
        arrfree(*places);
    return is_clear;
}
