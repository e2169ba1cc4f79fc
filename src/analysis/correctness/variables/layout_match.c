#include "analysis/correctness/variables/layout_match.h"

#include "base/containers.h"
#include "log/type_reach.h"

enum {
    MAX_STEPS = 4096
};

/* Scalars of one type that follow one another, or padding. */
struct stretch {
    const struct data_type *scalar; /* NULL for padding */
    int64_t start;
    int64_t end;
};

struct comparison {
    const struct overlay *overlay;
    int64_t origin;
    int steps_left;
    bool disagrees;
    struct disagreement *found;
};

static int64_t least(int64_t first, int64_t second)
{
    return first < second ? first : second;
}

static struct stretch padding_at(const struct data_type *structure, int64_t start, int64_t offset)
{
    int64_t end = structure->size;
    FOR_EACH (member, structure->members) {
        if (member->offset > offset - start)
            end = least(end, member->offset);
    }
    return (struct stretch){NULL, offset, start + end};
}

static struct stretch stretch_at(const struct overlay *overlay, int64_t offset)
{
    struct stretch stretch = {overlay->type, 0, overlay->size};
    while (data_type_is_compound(stretch.scalar)) {
        const struct data_type *type = stretch.scalar;
        if (type->kind == DATA_ARRAY) {
            stretch.scalar = type->element;
            continue;
        }
        int64_t start = offset - (offset - stretch.start) % (type->size > 0 ? type->size : 1);
        const struct data_member *member = data_type_member_at(type, offset - start);
        if (!member)
            return padding_at(type, start, offset);
        start += member->offset;
        stretch = (struct stretch){member->type, start, start + member->type->size};
    }
    return stretch;
}

/* A complex number is two reals, on either side. */
static int64_t element_unit(const struct type_map *element)
{
    return BASIC_TYPES[element->basic].class == CLASS_COMPLEX ? (element->size + 1) / 2 : element->size;
}

static int64_t scalar_unit(const struct data_type *scalar)
{
    return scalar->kind == DATA_COMPLEX ? scalar->size / 2 : scalar->size;
}

static bool kinds_agree(const struct type_map *element, enum data_kind kind)
{
    bool is_any_integer = kind == DATA_ENUMERATION || kind == DATA_POINTER || kind == DATA_LOGICAL;
    bool is_integer = is_any_integer || kind == DATA_SIGNED || kind == DATA_UNSIGNED;
    bool is_size =
        element->basic == BASIC_AINT || element->basic == BASIC_OFFSET || element->basic == BASIC_COUNT;
    switch (BASIC_TYPES[element->basic].class) {
    case CLASS_SIGNED:
        return is_size ? is_integer : is_any_integer || kind == DATA_SIGNED;
    case CLASS_UNSIGNED:
        return is_any_integer || kind == DATA_UNSIGNED;
    case CLASS_REAL:
    case CLASS_COMPLEX:
        return kind == DATA_REAL || kind == DATA_COMPLEX;
    default:
        return is_integer;
    }
}

static bool holds_anything(const struct data_type *scalar)
{
    return scalar->kind == DATA_OPAQUE || scalar->kind == DATA_VOID;
}

static bool disagree(struct comparison *comparison, const struct type_map *element, int64_t offset,
                     const struct stretch *stretch)
{
    int64_t size = stretch->scalar->size > 0 ? stretch->scalar->size : 1;
    int64_t within = offset > stretch->start ? (offset - stretch->start) / size * size : 0;
    *comparison->found = (struct disagreement){element, offset, stretch->scalar, stretch->start + within};
    comparison->disagrees = true;
    return false;
}

/* Characters are also the old way to say bytes, and then may be any part of an object. They are wrong only
 * where they were counted as its elements. */
static bool compare_characters(struct comparison *comparison, const struct type_run *run, int64_t offset)
{
    struct stretch stretch = stretch_at(comparison->overlay, offset);
    if (!stretch.scalar || holds_anything(stretch.scalar) || stretch.scalar->size <= 1 ||
        offset != stretch.start || (offset != 0 && comparison->overlay->map->only_element))
        return true;
    int64_t size = stretch.scalar->size;
    bool counts_elements = run->length < size || run->length == (stretch.end - stretch.start) / size;
    bool is_whole = comparison->overlay->map->is_dense || !comparison->overlay->map->only_element;
    return !(is_whole && counts_elements && run->length % size != 0) ||
           disagree(comparison, run->element, offset, &stretch);
}

/* Whether an element that starts in the stretch suits it. One that does not may replace the stretch by the
 * one that it runs into. */
static bool element_suits(const struct overlay *overlay, const struct type_map *element, int64_t offset,
                          struct stretch *stretch)
{
    int64_t unit = element_unit(element);
    const struct data_type *scalar = stretch->scalar;
    if (scalar && holds_anything(scalar))
        return true;
    if (scalar && scalar->kind != DATA_BYTE)
        return scalar_unit(scalar) == unit && (offset - stretch->start) % unit == 0 &&
               kinds_agree(element, scalar->kind);
    if (offset + unit <= stretch->end || stretch->end >= overlay->size)
        return true;
    if (!scalar)
        *stretch = stretch_at(overlay, stretch->end);
    return !stretch->scalar || holds_anything(stretch->scalar);
}

static bool compare_run(const struct type_run *run, void *context)
{
    struct comparison *comparison = context;
    const struct overlay *overlay = comparison->overlay;
    enum basic_class class = BASIC_TYPES[run->element->basic].class;
    int64_t offset = comparison->origin + run->offset;
    if (comparison->steps_left-- <= 0)
        return false;
    if (class == CLASS_BYTE || class == CLASS_PACKED || offset < 0 || offset >= overlay->size)
        return true;
    if (run->element->size == 1 && class != CLASS_LOGICAL)
        return compare_characters(comparison, run, offset);
    int64_t unit = element_unit(run->element);
    int64_t end = least(offset + run->length, overlay->size);
    for (; offset < end && comparison->steps_left > 0; comparison->steps_left--) {
        struct stretch stretch = stretch_at(overlay, offset);
        int64_t units = (stretch.end - offset) / unit;
        if (!element_suits(overlay, run->element, offset, &stretch))
            return disagree(comparison, run->element, offset, &stretch);
        offset += (units > 1 ? units : 1) * unit;
    }
    return true;
}

bool overlay_disagrees(const struct overlay *overlay, struct disagreement *found)
{
    struct comparison comparison = {overlay, overlay->anchor - type_map_anchor(overlay->map), MAX_STEPS,
                                    false, found};
    type_map_walk(overlay->map, overlay->count, WALK_ELEMENTS, compare_run, &comparison);
    return comparison.disagrees;
}
