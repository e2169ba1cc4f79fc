/* Recovers the functions that are missing from a stack because they ended with a jump instead of a call.
 * It needs the call sites that compilers describe when they optimise, and stays within one module. */
#pragma once

#include "source/binary.h"
#include "source/place.h"

/* The longest chain of tail calls that is followed. */
enum {
    TAIL_CALL_CHAIN_LIMIT = 8
};

/* Adds, innermost first, the places between the call at `address` and the entry to `callee`. A function with
 * several ways to get there is added with line 0, and nothing inside it. */
void tail_calls_add_places(struct place **places, struct binary *binary, Dwarf_Addr address,
                           const char *callee);

/* Looks among the functions that start at `entries`, a vector, for those that reach `callee` by tail calls
 * alone. If there is one, sets `places` to those on its way, innermost first. Returns false if there are
 * several. */
bool tail_calls_find_handler(struct place **places, struct binary *binary, const uint64_t *entries,
                             const char *callee);
