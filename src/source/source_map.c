#include "source/source_map.h"

#include "base/containers.h"
#include "source/resolver.h"
#include "source/saved_map.h"

struct answer_by_key {
    char *key;
    struct answer *value;
};

struct source_map {
    struct resolver *resolver;
    struct variable_map *variables;
    struct answer_by_key *current;
    struct answer **owned; /* also those that a loaded answer replaced, whose frames are still borrowed */
};

struct source_map *source_map_create(void)
{
    struct source_map *map = NEW(struct source_map);
    map->resolver = resolver_create();
    map->variables = variable_map_create();
    sh_new_strdup(map->current);
    return map;
}

void source_map_destroy(struct source_map *map)
{
    if (!map)
        return;
    FOR_EACH (answer, map->owned)
        answer_destroy(*answer);
    arrfree(map->owned);
    shfree(map->current);
    variable_map_destroy(map->variables);
    resolver_destroy(map->resolver);
    free(map);
}

static void remember(struct source_map *map, struct answer *answer)
{
    char *key = answer_key(answer);
    shput(map->current, key, answer);
    arrput(map->owned, answer);
    free(key);
}

/* A new answer has no frames yet. */
static struct answer *find_or_start_answer(struct source_map *map, const struct code_address *address,
                                           const char *callee)
{
    struct answer *answer = answer_create(address, callee);
    char *key = answer_key(answer);
    struct answer *known = shget(map->current, key);
    free(key);
    if (known) {
        answer_destroy(answer);
        return known;
    }
    remember(map, answer);
    return answer;
}

static const struct answer *answer_without_callee(struct source_map *map, const struct code_address *address)
{
    struct answer *answer = find_or_start_answer(map, address, NULL);
    if (!answer->frames)
        resolver_add_frames(map->resolver, address, answer);
    return answer;
}

/* Builds on the answer without a callee, so that a saved map can serve that question too. */
static const struct answer *answer_with_callee(struct source_map *map, const struct code_address *address,
                                               const char *callee)
{
    struct answer *answer = find_or_start_answer(map, address, callee);
    if (answer->frames)
        return answer;
    resolver_add_tail_frames(map->resolver, address, answer);
    const struct answer *plain = answer_without_callee(map, address);
    FOR_EACH (frame, plain->frames)
        answer_add_frame(answer, frame);
    return answer;
}

const struct source_frame *source_map_resolve(struct source_map *map, const struct code_address *address,
                                              const char *callee, size_t *count)
{
    bool has_callee = callee && callee[0] != '\0' && !address->script_function;
    const struct answer *answer =
        has_callee ? answer_with_callee(map, address, callee) : answer_without_callee(map, address);
    *count = arrlenu(answer->frames);
    return answer->frames;
}

const struct source_frame *source_map_find_handler(struct source_map *map, const struct code_address *module,
                                                   enum entry_kind kind, const char *callee, size_t *count,
                                                   bool *is_ambiguous)
{
    /* An ELF file starts with its header, so no code has this offset. */
    struct code_address question = {module->module, module->build_id, kind, NULL};
    struct answer *answer = find_or_start_answer(map, &question, callee);
    if (!answer->frames)
        resolver_add_handler_frames(map->resolver, &question, kind, answer);
    bool is_found = answer->frames[0].function || answer->frames[0].file;
    *is_ambiguous = answer->is_ambiguous;
    *count = is_found ? arrlenu(answer->frames) : 0;
    return is_found ? answer->frames : NULL;
}

const struct variable *source_map_variables(struct source_map *map, const struct variable_question *question)
{
    return variable_map_find(map->variables, question);
}

char *const *source_map_unavailable_modules(const struct source_map *map)
{
    return resolver_unavailable_modules(map->resolver);
}

int source_map_save(const struct source_map *map, const char *path, struct error *err)
{
    struct answer **answers = NULL;
    for (ptrdiff_t i = 0; i < shlen(map->current); i++) {
        if (!map->current[i].value->lacks_binary)
            arrput(answers, map->current[i].value);
    }
    int result = saved_map_write(answers, map->variables, path, err);
    arrfree(answers);
    return result;
}

int source_map_load(struct source_map *map, const char *path, struct error *err)
{
    struct answer **answers = NULL;
    if (saved_map_read(&answers, map->variables, path, err) < 0)
        return -1;
    FOR_EACH (answer, answers)
        remember(map, *answer);
    arrfree(answers);
    return 0;
}
