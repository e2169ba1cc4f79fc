#include "source/variables/data_type.h"

#include "base/containers.h"
#include "base/text.h"

static const char *const KIND_NAMES[DATA_KINDS] = {
    [DATA_OPAQUE] = "opaque",   [DATA_VOID] = "void",         [DATA_BYTE] = "byte",
    [DATA_SIGNED] = "signed",   [DATA_UNSIGNED] = "unsigned", [DATA_ENUMERATION] = "enumeration",
    [DATA_LOGICAL] = "logical", [DATA_REAL] = "real",         [DATA_COMPLEX] = "complex",
    [DATA_POINTER] = "pointer", [DATA_ARRAY] = "array",       [DATA_STRUCTURE] = "structure",
};

static void free_parts(struct data_type *type)
{
    FOR_EACH (member, type->members)
        free(member->name);
    arrfree(type->members);
    free(type->name);
}

static json_t *type_to_json(const struct data_type *type)
{
    json_t *members = type->members ? json_array() : NULL;
    FOR_EACH (member, type->members)
        json_array_append_new(members, json_pack("[s, I, I]", member->name, (json_int_t)member->offset,
                                                 (json_int_t)member->type->number));
    json_t *element = type->element ? json_integer((json_int_t)type->element->number) : NULL;
    json_t *size = type->size == UNBOUNDED_SIZE ? NULL : json_integer(type->size);
    return json_pack("{s:s, s:s, s:o*, s:o*, s:o*}", "kind", KIND_NAMES[type->kind], "name", type->name,
                     "size", size, "element", element, "members", members);
}

static void make_printable(char **text)
{
    char *printable = text_printable(*text ? *text : "");
    free(*text);
    *text = printable;
}

const struct data_type *data_types_intern(struct data_types *types, struct data_type draft)
{
    if (!types->by_text)
        sh_new_strdup(types->by_text);
    make_printable(&draft.name);
    FOR_EACH (member, draft.members)
        make_printable(&member->name);
    json_t *json = type_to_json(&draft);
    char *key = json_dumps(json, JSON_COMPACT);
    struct data_type *type = shget(types->by_text, key);
    if (type) {
        free_parts(&draft);
    } else {
        type = NEW(struct data_type);
        *type = draft;
        type->number = shlenu(types->by_text);
        shput(types->by_text, key, type);
    }
    free(key);
    json_decref(json);
    return type;
}

void data_types_clear(struct data_types *types)
{
    for (ptrdiff_t i = 0; i < shlen(types->by_text); i++) {
        free_parts(types->by_text[i].value);
        free(types->by_text[i].value);
    }
    shfree(types->by_text);
}

json_t *data_types_to_json(const struct data_types *types)
{
    json_t *list = json_array();
    for (ptrdiff_t i = 0; i < shlen(types->by_text); i++)
        json_array_append_new(list, type_to_json(types->by_text[i].value));
    return list;
}

static const struct data_type *earlier_type(const struct data_type *const *loaded, json_int_t number)
{
    return number >= 0 && number < arrlen(loaded) ? loaded[number] : NULL;
}

static bool is_size(json_int_t size)
{
    return size >= 0 && size <= UNBOUNDED_SIZE;
}

static bool draft_from_json(struct data_type *draft, json_t *entry, const struct data_type *const *loaded)
{
    const char *kind = NULL;
    const char *name = NULL;
    json_int_t size = UNBOUNDED_SIZE;
    json_int_t element = -1;
    json_t *members = NULL;
    if (json_unpack(entry, "{s:s, s:s, s?I, s?I, s?o}", "kind", &kind, "name", &name, "size", &size,
                    "element", &element, "members", &members) < 0)
        return false;
    *draft =
        (struct data_type){.name = text_copy(name), .size = size, .element = earlier_type(loaded, element)};
    while (draft->kind < DATA_KINDS && !text_equal(KIND_NAMES[draft->kind], kind))
        draft->kind++;
    for (size_t i = 0; i < json_array_size(members); i++) {
        json_int_t offset = 0;
        json_int_t number = 0;
        if (json_unpack(json_array_get(members, i), "[s, I, I]", &name, &offset, &number) < 0 ||
            !is_size(offset) || !earlier_type(loaded, number))
            return false;
        arrput(draft->members, ((struct data_member){text_copy(name), offset, earlier_type(loaded, number)}));
    }
    return draft->kind < DATA_KINDS && is_size(size) &&
           (draft->kind != DATA_ARRAY || (draft->element && draft->element->size > 0));
}

bool data_types_from_json(struct data_types *types, const json_t *list, const struct data_type ***loaded)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct data_type draft = {0};
        if (!draft_from_json(&draft, json_array_get(list, i), *loaded)) {
            free_parts(&draft);
            return false;
        }
        const struct data_type *type = data_types_intern(types, draft);
        arrput(*loaded, type);
    }
    return true;
}

const struct data_member *data_type_member_at(const struct data_type *structure, int64_t offset)
{
    /* A member may lie in the padding at the end of a base class. */
    const struct data_member *found = NULL;
    FOR_EACH (member, structure->members) {
        bool holds = offset >= member->offset && offset - member->offset < member->type->size;
        if (holds && (!found || member->offset >= found->offset))
            found = member;
    }
    return found;
}
