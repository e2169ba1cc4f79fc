#include "analysis/correctness/variables/buffer_words.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/places.h"
#include "base/containers.h"
#include "base/text.h"
#include "log/type_reach.h"

static const struct {
    enum data_kind kind;
    int64_t size;
    const char *in_c;
    const char *in_fortran;
} DATATYPES[] = {
    {DATA_BYTE, 1, "MPI_CHAR", "MPI_INTEGER1"},
    {DATA_SIGNED, 2, "MPI_SHORT", "MPI_INTEGER2"},
    {DATA_SIGNED, 4, "MPI_INT", "MPI_INTEGER"},
    {DATA_SIGNED, 8, "MPI_LONG", "MPI_INTEGER8"},
    {DATA_UNSIGNED, 2, "MPI_UNSIGNED_SHORT", NULL},
    {DATA_UNSIGNED, 4, "MPI_UNSIGNED", NULL},
    {DATA_UNSIGNED, 8, "MPI_UNSIGNED_LONG", NULL},
    {DATA_ENUMERATION, 4, "MPI_INT", NULL},
    {DATA_LOGICAL, 1, "MPI_C_BOOL", "MPI_C_BOOL"},
    {DATA_LOGICAL, 4, NULL, "MPI_LOGICAL"},
    {DATA_REAL, 4, "MPI_FLOAT", "MPI_REAL"},
    {DATA_REAL, 8, "MPI_DOUBLE", "MPI_DOUBLE_PRECISION"},
    {DATA_REAL, 16, "MPI_LONG_DOUBLE", NULL},
    {DATA_COMPLEX, 8, "MPI_C_FLOAT_COMPLEX", "MPI_COMPLEX"},
    {DATA_COMPLEX, 16, "MPI_C_DOUBLE_COMPLEX", "MPI_DOUBLE_COMPLEX"},
};

static const char *const KIND_WORDS[DATA_KINDS] = {
    [DATA_BYTE] = "character",      [DATA_SIGNED] = "signed integer", [DATA_UNSIGNED] = "unsigned integer",
    [DATA_ENUMERATION] = "integer", [DATA_LOGICAL] = "truth value",   [DATA_REAL] = "real",
    [DATA_COMPLEX] = "complex",     [DATA_POINTER] = "pointer",
};

static const char *const CLASS_WORDS[] = {
    [CLASS_CHARACTER] = "character", [CLASS_SIGNED] = "signed integer", [CLASS_UNSIGNED] = "unsigned integer",
    [CLASS_REAL] = "real",           [CLASS_COMPLEX] = "complex",       [CLASS_LOGICAL] = "truth value",
    [CLASS_BYTE] = "byte",           [CLASS_PACKED] = "byte",
};

/* NULL if MPI has none. */
static const char *datatype_for(const struct data_type *scalar, bool is_fortran)
{
    for (size_t basic = BASIC_INT8_T; basic <= BASIC_UINT64_T; basic++) {
        if (strcasecmp(BASIC_TYPES[basic].name + strlen("MPI_"), scalar->name) == 0)
            return BASIC_TYPES[basic].name;
    }
    if (strncmp(scalar->name, "long long", strlen("long long")) == 0 || strstr(scalar->name, " long long"))
        return scalar->kind == DATA_SIGNED ? "MPI_LONG_LONG" : "MPI_UNSIGNED_LONG_LONG";
    for (size_t i = 0; i < COUNT_OF(DATATYPES); i++) {
        if (DATATYPES[i].kind == scalar->kind && DATATYPES[i].size == scalar->size)
            return is_fortran ? DATATYPES[i].in_fortran : DATATYPES[i].in_c;
    }
    return NULL;
}

static const char *phrase_bytes(struct case_file *file, int64_t count)
{
    return phrase(file, "%" PRId64 " byte%s", count, count == 1 ? "" : "s");
}

static const char *phrase_datatype(struct case_file *file, const struct datatype *datatype)
{
    if (datatype->name)
        return phrase_keep(file, text_printable(datatype->name));
    return datatype->made_at ? phrase(file, "the datatype made %s", phrase_place(file, datatype->made_at))
                             : "a derived datatype";
}

static const char *call_name(struct case_file *file, const struct sighting *sighting)
{
    const char *name = place_of(file, sighting->setting.site)->call;
    return name ? name : "a call";
}

/* Such as "pts[1].cell". Fortran's indexes are left out, as its bounds are not kept. */
static const char *phrase_part(struct case_file *file, const struct buffer_verdict *verdict)
{
    bool is_fortran = verdict->variable->traits & VARIABLE_IS_FORTRAN;
    const struct data_type *type = verdict->variable->type;
    int64_t offset = verdict->disagreement.scalar_offset;
    char *text = text_copy(verdict->variable->name);
    for (bool is_pointer = verdict->is_pointer && type->size > 0; is_pointer || data_type_is_compound(type);
         is_pointer = false) {
        if (is_pointer || type->kind == DATA_ARRAY) {
            type = is_pointer ? type : type->element;
            if (!is_fortran)
                text_append(&text, "[%" PRId64 "]", offset / type->size);
            offset %= type->size;
            continue;
        }
        const struct data_member *member = data_type_member_at(type, offset);
        if (!member)
            break;
        if (member->name[0] && member->name[0] != '_')
            text_append(&text, "%s%s", is_fortran ? "%" : ".", member->name);
        offset -= member->offset;
        type = member->type;
    }
    return phrase_keep(file, text);
}

static void note_declaration(struct case_file *file, struct finding *finding,
                             const struct buffer_verdict *verdict)
{
    const struct variable *variable = verdict->variable;
    if (!variable || !variable->file || variable->line <= 0 || (variable->traits & VARIABLE_IS_ROW))
        return;
    bool has_size = !verdict->is_pointer && variable->type->size != UNBOUNDED_SIZE;
    sentences_add(&finding->notes, "'%s' is declared at %s:%d%s.", variable->name, variable->file,
                  variable->line,
                  has_size ? phrase(file, " and has %s", phrase_bytes(file, variable->type->size)) : "");
}

/* The bytes that the call describes, counted from the start of the object. */
static void reach_of(const struct sighting *sighting, const struct buffer_verdict *verdict, int64_t *low,
                     int64_t *high)
{
    const struct type_map *map = sighting->setting.datatype->map;
    type_map_span(map, sighting->count, low, high);
    *low += verdict->anchor - type_map_anchor(map);
    *high += verdict->anchor - type_map_anchor(map);
}

static const char *phrase_excess(struct case_file *file, const struct sighting *sighting,
                                 const struct buffer_verdict *verdict)
{
    int64_t low = 0;
    int64_t high = 0;
    reach_of(sighting, verdict, &low, &high);
    return low < 0 ? phrase(file, "%s before the start", phrase_bytes(file, -low))
                   : phrase(file, "%s past the end", phrase_bytes(file, high - verdict->object_size));
}

/* The structure that each item of the datatype is meant for, if only the extent is wrong; else NULL. */
static const struct data_type *structure_of_other_extent(const struct buffer_verdict *verdict)
{
    const struct data_type *item = verdict->variable->type;
    while (item->kind == DATA_ARRAY)
        item = item->element;
    struct overlay first = verdict->overlay;
    struct disagreement ignored;
    first.count = 1;
    bool differs = item->kind == DATA_STRUCTURE && first.map->block_count > 0 &&
                   item->size != first.map->extent && first.map->high - first.map->low <= item->size;
    return differs && !overlay_disagrees(&first, &ignored) ? item : NULL;
}

static char *fix_for_mismatch(struct case_file *file, const struct sighting *sighting,
                              const struct buffer_verdict *verdict)
{
    const struct disagreement *found = &verdict->disagreement;
    const char *name = verdict->variable->name;
    const char *right = datatype_for(found->scalar, verdict->variable->traits & VARIABLE_IS_FORTRAN);
    if (found->scalar == verdict->variable->type && found->scalar->kind == DATA_POINTER)
        return text_format("pass the memory that holds the data, not the address of a pointer%s.",
                           verdict->is_pointer ? "" : phrase(file, ": %s, not &%s", name, name));
    const struct datatype *datatype = sighting->setting.datatype;
    int64_t suited = (found->offset - verdict->overlay.anchor) / found->element->size;
    if (datatype->map->block_count == 0 && suited > 0)
        return text_format("lower the count to %" PRId64 ", as the data runs on into '%s'; or describe the "
                           "members with MPI_Type_create_struct.",
                           suited, phrase_part(file, verdict));
    if (found->scalar->kind == DATA_POINTER)
        return text_format("send the data that '%s' points to, in a message of its own: an address means "
                           "nothing to another process.",
                           phrase_part(file, verdict));
    if (datatype->name && !datatype->made_at && datatype->map->block_count > 0)
        return text_format(
            "%s describes a pair, with the value first and its index second: declare '%s' so, or "
            "use the pair datatype that suits it.",
            phrase_datatype(file, datatype), name);
    if (found->offset != found->scalar_offset)
        return text_copy("take the datatype's displacements and strides from offsetof, sizeof or "
                         "MPI_Get_address.");
    if (!right)
        return text_format("use a datatype that matches %s, or MPI_BYTE.", found->scalar->name);
    if (datatype->name)
        return text_format("use %s for '%s', or change its type to suit the datatype.", right,
                           verdict->variable->type->kind == DATA_STRUCTURE ? phrase_part(file, verdict)
                                                                           : name);
    return text_format("build the datatype with %s for '%s', and check its block lengths and displacements.",
                       right, phrase_part(file, verdict));
}

static void describe_mismatch(struct case_file *file, struct finding *finding,
                              const struct sighting *sighting, const struct buffer_verdict *verdict)
{
    const struct variable *variable = verdict->variable;
    const struct disagreement *found = &verdict->disagreement;
    const struct datatype *datatype = sighting->setting.datatype;
    const struct data_type *item = structure_of_other_extent(verdict);
    if (item) {
        finding->message = text_format("%s is given a datatype of extent %" PRId64 " for '%s', but %s has %s",
                                       call_name(file, sighting), datatype->map->extent, variable->name,
                                       item->name, phrase_bytes(file, item->size));
        finding->fix =
            text_format("give the datatype the extent sizeof(%s) with MPI_Type_create_resized.", item->name);
    } else {
        bool points = verdict->is_pointer && !(variable->traits & VARIABLE_IS_FORTRAN);
        finding->message = text_format("%s is given %s for '%s', which %s %s", call_name(file, sighting),
                                       phrase_datatype(file, datatype), variable->name,
                                       points ? "points to" : "is", variable->type->name);
        finding->fix = fix_for_mismatch(file, sighting, verdict);
    }
    const char *kind = KIND_WORDS[found->scalar->kind];
    const struct basic_facts *basic = &BASIC_TYPES[found->element->basic];
    sentences_add(
        &finding->notes, "At byte %" PRId64 " the datatype has %s (%s, %s), but '%s'%s is %s (%s, %s).",
        found->offset, basic->name, CLASS_WORDS[basic->class], phrase_bytes(file, found->element->size),
        phrase_part(file, verdict),
        found->offset == found->scalar_offset ? ""
                                              : phrase(file, ", at byte %" PRId64 ",", found->scalar_offset),
        found->scalar->name, kind ? kind : "other", phrase_bytes(file, found->scalar->size));
    if (verdict->is_overrun)
        sentences_add(&finding->notes, "So the call also reaches %s of the buffer.",
                      phrase_excess(file, sighting, verdict));
}

static const char *phrase_object(struct case_file *file, const struct buffer_verdict *verdict)
{
    const struct variable *variable = verdict->variable;
    if (!verdict->is_pointer)
        return phrase(file, "'%s', which is %s", variable->name, variable->type->name);
    const char *block = phrase(file, "heap block of %s", phrase_bytes(file, verdict->object_size));
    return variable ? phrase(file, "'%s', a %s", variable->name, block) : phrase(file, "a %s", block);
}

static char *fix_for_overrun(struct case_file *file, const struct sighting *sighting,
                             const struct buffer_verdict *verdict)
{
    const struct sighting_setting *setting = &sighting->setting;
    int64_t low = 0;
    int64_t high = 0;
    reach_of(sighting, verdict, &low, &high);
    if (!verdict->is_pointer && verdict->variable->type->kind == DATA_POINTER)
        return text_format("pass %s, not &%s, if the data is where it points.", verdict->variable->name,
                           verdict->variable->name);
    if (low < 0 || verdict->anchor >= verdict->object_size)
        return text_copy("check the bounds of the index or stride from which the address is computed.");
    const char *room = phrase(file, "make the buffer at least %s", phrase_bytes(file, high));
    if (setting->purpose == PURPOSE_WINDOW)
        return text_format("%s, or lower the window's size, which is in bytes.", room);
    const struct type_map *map = setting->datatype->map;
    bool has_holes = map->only_element && map->size <= map->extent / 2;
    if (has_holes && sighting->count > 1 && verdict->anchor + map->extent <= verdict->object_size)
        return text_format(
            "each item starts one extent, %s, after the last. If the items interleave, as columns do, "
            "shrink the extent with MPI_Type_create_resized; else %s, or lower the count.",
            phrase_bytes(file, map->extent), room);
    if (verdict->variable && (verdict->variable->traits & VARIABLE_IS_ROW))
        return text_format(
            "rows that are allocated one by one do not follow each other: allocate them as one "
            "block, or pass one at a time; else %s.",
            room);
    unsigned split = setting->purpose == PURPOSE_SEND ? TRAIT_SEND_SPLIT : TRAIT_RECEIVE_SPLIT;
    if (!(setting->site->traits & split))
        return text_format("%s, or lower the count.", room);
    return text_format("%s, or lower the count; this buffer holds a block for each %s.", room,
                       strcasestr(call_name(file, sighting), "neighbor") ? "neighbour" : "rank");
}

static void describe_overrun(struct case_file *file, struct finding *finding, const struct sighting *sighting,
                             const struct buffer_verdict *verdict)
{
    static const char *const VERBS[PURPOSE_KINDS] = {
        [PURPOSE_SEND] = "reads", [PURPOSE_RECEIVE] = "may write", [PURPOSE_WINDOW] = "exposes"};
    const struct sighting_setting *setting = &sighting->setting;
    int64_t low = 0;
    int64_t high = 0;
    reach_of(sighting, verdict, &low, &high);
    finding->message = text_format("%s %s %s of %s", call_name(file, sighting), VERBS[setting->purpose],
                                   phrase_excess(file, sighting, verdict), phrase_object(file, verdict));
    finding->fix = fix_for_overrun(file, sighting, verdict);
    const char *data = setting->purpose == PURPOSE_WINDOW
                           ? "The window"
                           : phrase(file, "Its data, %" PRId64 " x %s,", sighting->count,
                                    phrase_datatype(file, setting->datatype));
    sentences_add(&finding->notes, "%s spans %s from byte %" PRId64 " of the %" PRId64 ".", data,
                  phrase_bytes(file, high - low), low, verdict->object_size);
}

void describe_buffer_verdict(struct case_file *file, struct finding *finding, const struct sighting *sighting,
                             const struct buffer_verdict *verdict)
{
    if (verdict->is_mismatch)
        describe_mismatch(file, finding, sighting, verdict);
    else
        describe_overrun(file, finding, sighting, verdict);
    note_declaration(file, finding, verdict);
}
