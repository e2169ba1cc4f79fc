/* Reads types from the debug information of one file. */
#pragma once

#include "source/die.h"
#include "source/variables/data_type.h"

struct type_reader {
    struct data_types *types;
    struct {
        void *key;
        const struct data_type *value;
    } * by_entry;
};

void type_reader_clear(struct type_reader *reader);

/* The type of a variable, member or typedef, or what a pointer points to. It is zeroed for void. */
Dwarf_Die die_type_of(Dwarf_Die *entry);

/* Never NULL: what cannot be read is opaque. */
const struct data_type *die_type_read(struct type_reader *reader, Dwarf_Die type);

/* The element of an array of any rank; any other type itself. */
Dwarf_Die die_type_element(Dwarf_Die type);

/* If an object of the type has a pointer, a reference or a Fortran array's descriptor at `offset`, replaces
 * `type` by that pointer's type, and appends the named members on the way to a vector. */
bool die_type_find_pointer(struct type_reader *reader, Dwarf_Die *type, int64_t offset, Dwarf_Die **members);

/* If a structure has a named member at `offset`, replaces `type` and `offset` by the member's, and appends it
 * to a vector. */
bool die_type_find_member(struct type_reader *reader, Dwarf_Die *type, int64_t *offset, Dwarf_Die **members);
