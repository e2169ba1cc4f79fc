#include "source/variables/storage.h"

#include "base/containers.h"
#include "source/variables/pushed_arguments.h"

enum {
    REGISTER_RBP = 6,
    REGISTER_RSP = 7
};

struct collector {
    struct storage *storages;
    Dwarf_Addr address;
    int64_t pushed_bytes; /* by which places that count from the stack pointer are off */
    bool wants_statics;
    bool has_frame_base;
    enum storage_base frame_base;
    bool lists_homes; /* clang lists a variable's own slot; gcc may list any memory with the same value */
};

static const char *producer_of(Dwarf_Die *die)
{
    Dwarf_Die unit;
    const char *producer = dwarf_diecu(die, &unit, NULL, NULL) ? die_string(&unit, DW_AT_producer) : NULL;
    return producer ? producer : "";
}

static bool read_address(Dwarf_Attribute *attribute, const Dwarf_Op *operation, int64_t *position)
{
    Dwarf_Attribute entry;
    Dwarf_Addr address = operation->number;
    if (operation->atom != DW_OP_addr &&
        (dwarf_getlocation_attr(attribute, operation, &entry) != 0 || dwarf_formaddr(&entry, &address) != 0))
        return false;
    *position = (int64_t)address;
    /* What the linker discarded is left at 0 or -1. */
    return *position > 0;
}

static bool read_base(const struct collector *collector, Dwarf_Attribute *attribute,
                      const Dwarf_Op *operation, struct storage *storage)
{
    storage->position = (int64_t)operation->number;
    switch (operation->atom) {
    case DW_OP_addr:
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        storage->base = BASE_MODULE;
        return read_address(attribute, operation, &storage->position);
    case DW_OP_fbreg:
        storage->base = collector->frame_base;
        return collector->has_frame_base;
    case DW_OP_breg0 ... DW_OP_breg15: {
        int number = operation->atom - DW_OP_breg0;
        storage->base = number == REGISTER_RSP ? BASE_STACK_POINTER : BASE_FRAME_POINTER;
        if (number == REGISTER_RSP || (number == REGISTER_RBP && operation->number != 0))
            return true;
        storage->base = BASE_REGISTER;
        storage->position = number;
        storage->holds_address = true;
        return operation->number == 0;
    }
    case DW_OP_reg0 ... DW_OP_reg15:
        storage->base = BASE_REGISTER;
        storage->position = operation->atom - DW_OP_reg0;
        return true;
    default:
        return false;
    }
}

static void add_piece(struct collector *collector, Dwarf_Attribute *attribute, const Dwarf_Op *operations,
                      size_t count, struct storage storage)
{
    if (count == 0 || count > 2 || !read_base(collector, attribute, operations, &storage))
        return;
    if (count == 2 && (operations[1].atom != DW_OP_deref || storage.base == BASE_REGISTER))
        return;
    if (storage.base == BASE_STACK_POINTER) {
        if (collector->pushed_bytes == PUSHES_UNKNOWN)
            return;
        storage.position += collector->pushed_bytes;
    }
    storage.holds_address |= count == 2;
    bool is_own_memory = storage.base != BASE_REGISTER && !storage.holds_address && !storage.is_piece;
    storage.is_home &= is_own_memory;
    if ((storage.base == BASE_MODULE) == collector->wants_statics && (storage.is_current || is_own_memory))
        arrput(collector->storages, storage);
}

static void add_location(struct collector *collector, Dwarf_Attribute *attribute, const Dwarf_Op *operations,
                         size_t count, struct storage storage)
{
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        if (operations[i].atom == DW_OP_bit_piece)
            return;
        if (operations[i].atom != DW_OP_piece)
            continue;
        storage.is_piece = true;
        storage.piece_size = (int64_t)(operations[i].number % INT32_MAX);
        add_piece(collector, attribute, operations + first, i - first, storage);
        storage.piece_offset += storage.piece_size;
        first = i + 1;
    }
    if (first == 0)
        add_piece(collector, attribute, operations, count, storage);
}

static void add_variable(struct collector *collector, struct storage scope)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr(&scope.variable, DW_AT_location, &attribute))
        return;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    for (ptrdiff_t at = 0;
         (at = dwarf_getlocations(&attribute, at, &base, &start, &end, &operations, &count)) > 0;) {
        bool is_everywhere = start == 0 && end == (Dwarf_Addr)-1;
        if (collector->wants_statics && !is_everywhere)
            return;
        struct storage storage = scope;
        /* gcc moves a variable from a scratch register to a preserved one at the call's last byte. */
        storage.is_current &= is_everywhere || (collector->address + 1 >= start && collector->address < end);
        storage.is_home = is_everywhere || collector->lists_homes;
        add_location(collector, &attribute, operations, count, storage);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): follows a tree of limited depth
static void add_scope(struct collector *collector, Dwarf_Die *parent, struct storage scope, int depth)
{
    for (Dwarf_Die child = {0}; depth < DIE_DEPTH_LIMIT && die_next_child(parent, &child);) {
        int tag = dwarf_tag(&child);
        struct storage inner = scope;
        inner.variable = child;
        if (tag == DW_TAG_variable || (tag == DW_TAG_formal_parameter && !collector->wants_statics)) {
            add_variable(collector, inner);
        } else if (collector->wants_statics) {
            if (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
                tag == DW_TAG_lexical_block)
                add_scope(collector, &child, inner, depth + 1);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
            inner.is_current &= dwarf_haspc(&child, collector->address) > 0;
            inner.inlining += tag == DW_TAG_inlined_subroutine;
            add_scope(collector, &child, inner, depth + 1);
        }
    }
}

static void read_frame_base(struct collector *collector, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &attribute), &operations, &count) != 0 ||
        count != 1)
        return;
    collector->has_frame_base = true;
    if (operations->atom == DW_OP_call_frame_cfa)
        collector->frame_base = BASE_CALL_FRAME;
    else if (operations->atom == DW_OP_reg0 + REGISTER_RBP)
        collector->frame_base = BASE_FRAME_POINTER;
    else if (operations->atom == DW_OP_reg0 + REGISTER_RSP)
        collector->frame_base = BASE_STACK_POINTER;
    else
        collector->has_frame_base = false;
}

struct storage *storages_of_function(Dwarf_Die *function, Dwarf_Addr address, Dwarf_CFI *unwind_table)
{
    struct collector collector = {.address = address, .lists_homes = strstr(producer_of(function), "clang")};
    collector.pushed_bytes = pushed_argument_bytes(unwind_table, address);
    /* Other compilers name the stack pointer only where they cannot say it better. */
    if (!collector.lists_homes && collector.pushed_bytes != 0)
        collector.pushed_bytes = PUSHES_UNKNOWN;
    read_frame_base(&collector, function);
    add_scope(&collector, function, (struct storage){.is_current = true}, 0);
    return collector.storages;
}

static int compare_positions(const void *first, const void *second)
{
    int64_t left = ((const struct storage *)first)->position;
    int64_t right = ((const struct storage *)second)->position;
    return (left > right) - (left < right);
}

struct storage *storages_of_module(struct debug_info *info)
{
    struct collector collector = {.wants_statics = true};
    Dwarf_Die unit;
    for (size_t i = 0; debug_info_unit(info, i, &unit); i++)
        add_scope(&collector, &unit, (struct storage){.is_current = true}, 0);
    if (collector.storages)
        qsort(collector.storages, arrlenu(collector.storages), sizeof(struct storage), compare_positions);
    return collector.storages;
}
