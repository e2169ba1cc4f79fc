/* The cross-reference for scripts. docs/lint.md describes the fields: add one, never rename one. */
#include <jansson.h>

#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/xref/views.h"

enum {
    XREF_FORMAT = 1
};

/* Takes `object`, and returns it. */
static json_t *with_place(json_t *object, struct luna_position position)
{
    char *file = text_printable(position.file->name);
    json_object_set_new(object, "file", json_string(file));
    json_object_set_new(object, "line", json_integer(position.line));
    json_object_set_new(object, "column", json_integer(position.column));
    free(file);
    return object;
}

static json_t *sub_to_json(const struct luna_uses *uses, const struct luna_sub *sub)
{
    json_t *callers = json_array();
    FOR_EACH (call, uses->of_sub[sub->id].callers) {
        json_t *caller = json_pack("{s:s}", "sub", (*call)->parent->sub->name);
        json_array_append_new(callers, with_place(caller, (*call)->position));
    }
    json_t *object =
        with_place(json_pack("{s:s, s:s}", "name", sub->name, "kind", xref_sub_kind(sub)), sub->position);
    json_object_set_new(object, "callers", callers);
    return object;
}

static json_t *uses_to_json(const struct luna_uses *uses, const struct luna_symbol *symbol,
                            enum luna_effect effect)
{
    json_t *list = json_array();
    FOR_EACH (use, uses->of_symbol[symbol->id].uses) {
        if (!luna_use_effect(uses, *use, effect))
            continue;
        char *text = xref_ref_text(*use);
        char *ref = text_printable(text);
        const char *parameter = (*use)->parameter ? (*use)->parameter->name : NULL;
        json_t *object = json_pack("{s:s, s:s, s:s?}", "ref", ref, "by", xref_actor((*use)->statement),
                                   "through", parameter);
        json_array_append_new(list, with_place(object, luna_use_position(*use)));
        free(ref);
        free(text);
    }
    return list;
}

static json_t *name_to_json(const struct luna_uses *uses, const struct luna_symbol *symbol)
{
    json_t *object = json_pack("{s:s, s:s, s:s}", "name", symbol->name, "kind", xref_symbol_kind(symbol),
                               "sub", symbol->body->sub->name);
    with_place(object, symbol->position);
    json_object_set_new(object, "writes", uses_to_json(uses, symbol, LUNA_WRITES));
    json_object_set_new(object, "reads", uses_to_json(uses, symbol, LUNA_READS));
    json_object_set_new(object, "deletes", uses_to_json(uses, symbol, LUNA_DELETES));
    return object;
}

void xref_json(FILE *out, const struct luna_uses *uses)
{
    json_t *subs = json_array();
    FOR_EACH (sub, uses->program->subs)
        json_array_append_new(subs, sub_to_json(uses, *sub));
    json_t *names = json_array();
    FOR_EACH (symbol, uses->program->symbols) {
        if (luna_names_fragments(*symbol))
            json_array_append_new(names, name_to_json(uses, *symbol));
    }
    json_t *document = json_pack("{s:i, s:o, s:o}", "format", XREF_FORMAT, "subs", subs, "names", names);
    json_dumpf(document, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(document);
}
