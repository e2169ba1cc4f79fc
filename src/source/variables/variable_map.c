#include "source/variables/variable_map.h"

#include <inttypes.h>

#include "base/containers.h"
#include "base/text.h"
#include "source/variables/variable_search.h"

struct variables_by_question {
    char *key;
    struct variable *value;
};

struct variable_map {
    struct data_types types;
    struct source_texts *texts;
    struct variables_by_question *answers;
    struct {
        char *key;
        struct variable_search *value;
    } * searches;
};

struct variable_map *variable_map_create(void)
{
    struct variable_map *map = NEW(struct variable_map);
    map->texts = source_texts_create();
    sh_new_strdup(map->answers);
    sh_new_strdup(map->searches);
    return map;
}

static void variables_free(struct variable *variables)
{
    FOR_EACH (variable, variables) {
        free(variable->name);
        free(variable->file);
    }
    arrfree(variables);
}

void variable_map_destroy(struct variable_map *map)
{
    if (!map)
        return;
    for (ptrdiff_t i = 0; i < shlen(map->answers); i++)
        variables_free(map->answers[i].value);
    for (ptrdiff_t i = 0; i < shlen(map->searches); i++)
        variable_search_destroy(map->searches[i].value);
    shfree(map->answers);
    shfree(map->searches);
    data_types_clear(&map->types);
    source_texts_destroy(map->texts);
    free(map);
}

static struct variable_search *search_of(struct variable_map *map, const struct code_address *module)
{
    char *identity = text_format("%s %s", module->build_id, module->module);
    if (shgeti(map->searches, identity) < 0) {
        struct variable_search *opened =
            module->module[0] == '/' ? variable_search_create(module, &map->types, map->texts) : NULL;
        shput(map->searches, identity, opened);
    }
    struct variable_search *search = shget(map->searches, identity);
    free(identity);
    return search;
}

static char *key_of(const struct variable_question *question)
{
    const struct code_address *code = &question->code;
    char *text =
        text_format("%s %" PRIx64 " %s %u %u %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64,
                    code->build_id[0] ? code->build_id : code->module, code->offset,
                    question->callee ? question->callee : "", question->quest, question->place,
                    question->position, question->member, question->frame_size, question->frame_pointer);
    if (question->within)
        text_append(&text, " %" PRIx64, question->within);
    char *key = text_printable(text);
    free(text);
    return key;
}

const struct variable *variable_map_find(struct variable_map *map, const struct variable_question *question)
{
    char *key = key_of(question);
    if (shgeti(map->answers, key) < 0) {
        struct variable_search *search = search_of(map, &question->code);
        struct variable *answer = search ? variable_search_answer(search, question) : NULL;
        shput(map->answers, key, answer);
    }
    const struct variable *answer = shget(map->answers, key);
    free(key);
    return answer;
}

static json_t *variables_to_json(const struct variable *variables)
{
    json_t *list = json_array();
    FOR_EACH (variable, variables)
        json_array_append_new(list, json_pack("{s:s, s:I, s:I, s:s*, s:i, s:i, s:i, s:i}", "name",
                                              variable->name, "type", (json_int_t)variable->type->number,
                                              "offset", (json_int_t)variable->offset, "file", variable->file,
                                              "line", variable->line, "traits", (int)variable->traits,
                                              "named_in", (int)variable->arguments.named, "addressed_in",
                                              (int)variable->arguments.addressed));
    return list;
}

void variable_map_save(const struct variable_map *map, json_t *document)
{
    json_t *answers = json_object();
    for (ptrdiff_t i = 0; i < shlen(map->answers); i++) {
        if (map->answers[i].value)
            json_object_set_new(answers, map->answers[i].key, variables_to_json(map->answers[i].value));
    }
    if (json_object_size(answers) > 0) {
        json_object_set_new(document, "types", data_types_to_json(&map->types));
        json_object_set(document, "variables", answers);
    }
    json_decref(answers);
}

static bool variables_from_json(struct variable **variables, const json_t *list,
                                const struct data_type *const *types)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = NULL;
        const char *file = NULL;
        json_int_t type = 0;
        json_int_t offset = 0;
        int line = 0;
        int traits = 0;
        int named = 0;
        int addressed = 0;
        if (json_unpack(json_array_get(list, i), "{s:s, s:I, s:I, s?s, s:i, s:i, s?i, s?i}", "name", &name,
                        "type", &type, "offset", &offset, "file", &file, "line", &line, "traits", &traits,
                        "named_in", &named, "addressed_in", &addressed) < 0 ||
            type < 0 || type >= arrlen(types) || offset < 0 || offset > types[type]->size)
            return false;
        arrput(*variables, ((struct variable){text_printable(name),
                                              types[type],
                                              offset,
                                              text_printable(file),
                                              line,
                                              (unsigned)traits,
                                              {(unsigned)named, (unsigned)addressed}}));
    }
    return json_is_array(list);
}

bool variable_map_load(struct variable_map *map, const json_t *document)
{
    const struct data_type **types = NULL;
    struct variables_by_question *loaded = NULL;
    bool is_sound = data_types_from_json(&map->types, json_object_get(document, "types"), &types);
    json_t *answers = json_object_get(document, "variables");
    for (void *at = json_object_iter(answers); at && is_sound; at = json_object_iter_next(answers, at)) {
        struct variables_by_question answer = {.key = (char *)json_object_iter_key(at)};
        is_sound = variables_from_json(&answer.value, json_object_iter_value(at), types);
        arrput(loaded, answer);
    }
    FOR_EACH (answer, loaded) {
        if (is_sound && !shget(map->answers, answer->key))
            shput(map->answers, answer->key, answer->value);
        else
            variables_free(answer->value);
    }
    arrfree(loaded);
    arrfree(types);
    return is_sound;
}
