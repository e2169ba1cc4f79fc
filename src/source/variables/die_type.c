#include "source/variables/die_type.h"

#include <inttypes.h>

#include "base/containers.h"
#include "base/text.h"

enum {
    POINTER_SIZE = 8,
    MAX_TYPE_NESTING = 48,
    MAX_RANK = 15
};

static const struct data_type *read_type(struct type_reader *reader, Dwarf_Die type, int depth);

void type_reader_clear(struct type_reader *reader)
{
    hmfree(reader->by_entry);
}

Dwarf_Die die_type_of(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (!dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), &type))
        return (Dwarf_Die){0};
    /* With -fdebug-types-section, a stub stands for the type. */
    Dwarf_Die whole;
    return dwarf_formref_die(dwarf_attr(&type, DW_AT_signature, &attribute), &whole) ? whole : type;
}

static int tag_of(Dwarf_Die *type)
{
    return type->addr ? dwarf_tag(type) : 0;
}

static bool is_alias(int tag)
{
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

static bool is_pointer(int tag)
{
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
}

static bool is_structure(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
}

static Dwarf_Die without_aliases(Dwarf_Die type)
{
    for (int depth = 0; depth < MAX_TYPE_NESTING && is_alias(tag_of(&type)); depth++)
        type = die_type_of(&type);
    return type;
}

static bool is_descriptor(Dwarf_Die *type)
{
    return type->addr && dwarf_hasattr(type, DW_AT_data_location);
}

Dwarf_Die die_type_element(Dwarf_Die type)
{
    for (int depth = 0; depth < MAX_TYPE_NESTING; depth++) {
        Dwarf_Die plain = without_aliases(type);
        if (tag_of(&plain) != DW_TAG_array_type || is_descriptor(&plain))
            break;
        type = die_type_of(&plain);
    }
    return type;
}

/* False if the attribute is absent, or is computed when the program runs. */
static bool constant_of(Dwarf_Die *die, unsigned name, int64_t *value)
{
    Dwarf_Attribute attribute;
    Dwarf_Word bits = 0;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &bits) != 0)
        return false;
    *value = (int64_t)bits;
    return *value > -UNBOUNDED_SIZE && *value < UNBOUNDED_SIZE;
}

static int64_t size_of(Dwarf_Die *type)
{
    int64_t size = 0;
    return constant_of(type, DW_AT_byte_size, &size) && size >= 0 ? size : UNBOUNDED_SIZE;
}

static enum data_kind kind_of_base(Dwarf_Die *type)
{
    switch (die_number(type, DW_AT_encoding)) {
    case DW_ATE_boolean:
        return DATA_LOGICAL;
    case DW_ATE_float:
        return DATA_REAL;
    case DW_ATE_complex_float:
        return DATA_COMPLEX;
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return size_of(type) == 1 ? DATA_BYTE : DATA_SIGNED;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
        return size_of(type) == 1 ? DATA_BYTE : DATA_UNSIGNED;
    default:
        return DATA_OPAQUE;
    }
}

/* Below zero if it is not constant. */
static int64_t length_of(Dwarf_Die *range)
{
    int64_t length = 0;
    int64_t lower = die_is_fortran(range) ? 1 : 0;
    if (constant_of(range, DW_AT_count, &length))
        return length;
    if (dwarf_hasattr(range, DW_AT_lower_bound) && !constant_of(range, DW_AT_lower_bound, &lower))
        return -1;
    return constant_of(range, DW_AT_upper_bound, &length) ? length - lower + 1 : -1;
}

static char *array_name(const char *element, const int64_t *lengths, size_t rank, bool is_fortran)
{
    /* The lengths of an outer array come before those of its element. */
    int stem = (int)(is_fortran ? strlen(element) : strcspn(element, "["));
    char *name = text_format("%.*s%s", stem, element, is_fortran ? ", dimension(" : "");
    for (size_t i = 0; i < rank; i++) {
        text_append(&name, "%s", is_fortran ? (i ? "," : "") : "[");
        if (lengths[i] > 0)
            text_append(&name, "%" PRId64, lengths[i]);
        text_append(&name, "%s", is_fortran ? (lengths[i] > 0 ? "" : "*") : "]");
    }
    text_append(&name, "%s", is_fortran ? ")" : element + stem);
    return name;
}

// NOLINTBEGIN(misc-no-recursion): bounded by MAX_TYPE_NESTING
static const struct data_type *read_array(struct type_reader *reader, Dwarf_Die *array, int depth)
{
    int64_t lengths[MAX_RANK];
    size_t rank = 0;
    bool is_plain = !dwarf_hasattr(array, DW_AT_byte_stride);
    for (Dwarf_Die range = {0}; rank < MAX_RANK && die_next_child(array, &range);) {
        lengths[rank++] = length_of(&range);
        is_plain &= !dwarf_hasattr(&range, DW_AT_byte_stride);
    }
    const struct data_type *element = read_type(reader, die_type_of(array), depth + 1);
    if (!is_plain || rank == 0 || element->size <= 0)
        return data_types_intern(reader->types, (struct data_type){.size = UNBOUNDED_SIZE});
    const struct data_type *type = element;
    for (size_t i = rank; i-- > 0;) {
        bool is_bounded = lengths[i] > 0 && lengths[i] < UNBOUNDED_SIZE / type->size;
        struct data_type draft = {.kind = DATA_ARRAY,
                                  .name =
                                      array_name(element->name, lengths + i, rank - i, die_is_fortran(array)),
                                  .size = is_bounded ? lengths[i] * type->size : UNBOUNDED_SIZE,
                                  .element = type};
        type = data_types_intern(reader->types, draft);
    }
    return type;
}

static bool is_data_member(Dwarf_Die *child)
{
    int tag = dwarf_tag(child);
    return (tag == DW_TAG_member && !dwarf_hasattr(child, DW_AT_declaration)) || tag == DW_TAG_inheritance;
}

/* False for a bit field and a virtual base class. */
static bool offset_of_member(Dwarf_Die *member, int64_t *offset)
{
    return !dwarf_hasattr(member, DW_AT_bit_size) &&
           constant_of(member, DW_AT_data_member_location, offset) && *offset >= 0;
}

static void read_members(struct type_reader *reader, Dwarf_Die *structure, struct data_type *draft, int depth)
{
    for (Dwarf_Die child = {0}; die_next_child(structure, &child);) {
        int64_t offset = 0;
        if (!is_data_member(&child))
            continue;
        if (!offset_of_member(&child, &offset)) {
            draft->kind = DATA_OPAQUE;
            continue;
        }
        const struct data_type *type = read_type(reader, die_type_of(&child), depth + 1);
        if (type->kind == DATA_STRUCTURE && !type->members)
            continue;
        if (type->size == UNBOUNDED_SIZE)
            draft->size = UNBOUNDED_SIZE;
        arrput(draft->members,
               ((struct data_member){text_copy(die_string(&child, DW_AT_name)), offset, type}));
    }
}

static char *declared_name(Dwarf_Die *type)
{
    const char *name = die_string(type, DW_AT_name);
    int tag = dwarf_tag(type);
    if (tag == DW_TAG_structure_type && die_is_fortran(type))
        return text_format("type(%s)", name ? name : "");
    if (tag == DW_TAG_structure_type && !(name && strchr(name, '<')))
        return text_format("struct %s", name ? name : "{...}");
    return text_copy(name ? name : "an unnamed type");
}

/* Without reading what it points to, which may be all the types of the program. */
static char *pointer_name(Dwarf_Die pointer)
{
    char stars[MAX_TYPE_NESTING + 1] = "";
    for (size_t depth = 0, count = 0; depth < MAX_TYPE_NESTING && pointer.addr; depth++) {
        if (dwarf_hasattr(&pointer, DW_AT_name))
            break;
        if (is_pointer(tag_of(&pointer)))
            stars[count++] = '*';
        pointer = die_type_of(&pointer);
    }
    char *name = pointer.addr ? declared_name(&pointer) : text_copy("void");
    text_append(&name, " %s", stars);
    return name;
}

static const struct data_type *read_alias(struct type_reader *reader, Dwarf_Die *alias, int depth)
{
    const struct data_type *type = read_type(reader, die_type_of(alias), depth + 1);
    if (dwarf_tag(alias) != DW_TAG_typedef || type->kind == DATA_ARRAY)
        return type;
    struct data_type draft = {.kind = type->kind, .name = declared_name(alias), .size = type->size};
    FOR_EACH (member, type->members)
        arrput(draft.members, ((struct data_member){text_copy(member->name), member->offset, member->type}));
    return data_types_intern(reader->types, draft);
}

static const struct data_type *read_afresh(struct type_reader *reader, Dwarf_Die *type, int depth)
{
    int tag = dwarf_tag(type);
    if (is_alias(tag))
        return read_alias(reader, type, depth);
    if (tag == DW_TAG_array_type && !is_descriptor(type))
        return read_array(reader, type, depth);
    /* gfortran describes the data of a class(*) variable as pointers. */
    if (is_pointer(tag) && die_is_fortran(type))
        return data_types_intern(reader->types, (struct data_type){.size = POINTER_SIZE});
    if (is_pointer(tag))
        return data_types_intern(
            reader->types,
            (struct data_type){.kind = DATA_POINTER, .name = pointer_name(*type), .size = POINTER_SIZE});
    struct data_type draft = {.name = declared_name(type), .size = size_of(type)};
    if (tag == DW_TAG_base_type) {
        draft.kind = kind_of_base(type);
    } else if (tag == DW_TAG_enumeration_type) {
        draft.kind = draft.size == 1 ? DATA_BYTE : DATA_ENUMERATION;
    } else if (is_descriptor(type)) {
        draft.size = POINTER_SIZE;
    } else if (tag == DW_TAG_string_type) {
        free(draft.name);
        draft.name = text_copy("character");
    } else if (is_structure(tag) && draft.size != UNBOUNDED_SIZE) {
        draft.kind = DATA_STRUCTURE;
        read_members(reader, type, &draft, depth);
    }
    return data_types_intern(reader->types, draft);
}

static const struct data_type *read_type(struct type_reader *reader, Dwarf_Die type, int depth)
{
    if (!type.addr)
        return data_types_intern(reader->types,
                                 (struct data_type){.kind = DATA_VOID, .name = text_copy("void")});
    if (depth > MAX_TYPE_NESTING)
        return data_types_intern(reader->types, (struct data_type){.size = UNBOUNDED_SIZE});
    const struct data_type *known = hmget(reader->by_entry, type.addr);
    if (!known) {
        known = read_afresh(reader, &type, depth);
        hmput(reader->by_entry, type.addr, known);
    }
    return known;
}
// NOLINTEND(misc-no-recursion)

const struct data_type *die_type_read(struct type_reader *reader, Dwarf_Die type)
{
    return read_type(reader, type, 0);
}

/* Steps into the member that holds the offset. */
static bool enter_member(struct type_reader *reader, Dwarf_Die *type, int64_t *offset, Dwarf_Die **members)
{
    Dwarf_Die found = {0};
    int64_t found_at = 0;
    for (Dwarf_Die child = {0}; die_next_child(type, &child);) {
        int64_t start = 0;
        if (!is_data_member(&child) || !offset_of_member(&child, &start) || start > *offset ||
            start < found_at)
            continue;
        const struct data_type *layout = die_type_read(reader, die_type_of(&child));
        if (*offset - start < layout->size && (layout->kind != DATA_STRUCTURE || layout->members)) {
            found = child;
            found_at = start;
        }
    }
    if (!found.addr)
        return false;
    if (die_string(&found, DW_AT_name))
        arrput(*members, found);
    *type = die_type_of(&found);
    *offset -= found_at;
    return true;
}

bool die_type_find_member(struct type_reader *reader, Dwarf_Die *type, int64_t *offset, Dwarf_Die **members)
{
    ptrdiff_t known = arrlen(*members);
    for (int depth = 0; depth < MAX_TYPE_NESTING && arrlen(*members) == known; depth++) {
        *type = without_aliases(*type);
        if (!is_structure(tag_of(type)) || !enter_member(reader, type, offset, members))
            return false;
    }
    return arrlen(*members) > known;
}

bool die_type_find_pointer(struct type_reader *reader, Dwarf_Die *type, int64_t offset, Dwarf_Die **members)
{
    for (int depth = 0; depth < MAX_TYPE_NESTING; depth++) {
        *type = without_aliases(*type);
        int tag = tag_of(type);
        if (is_pointer(tag) || (tag == DW_TAG_array_type && is_descriptor(type)))
            return offset == 0;
        if (tag == DW_TAG_array_type) {
            if (offset >= die_type_read(reader, *type)->size)
                return false;
            *type = die_type_of(type);
            int64_t size = die_type_read(reader, *type)->size;
            offset = size > 0 ? offset % size : offset;
        } else if (!is_structure(tag) || !enter_member(reader, type, &offset, members)) {
            return false;
        }
    }
    return false;
}
