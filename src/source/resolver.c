#include "source/resolver.h"

#include <limits.h>
#include <string.h>

#include "base/containers.h"
#include "base/text.h"
#include "source/entry_points.h"
#include "source/installed.h"
#include "source/source_finder.h"
#include "source/tail_calls.h"

struct module {
    struct binary *binary; /* NULL if unavailable */
    struct source_finder *sources;
    bool is_installed;
};

struct module_by_identity {
    char *key;
    struct module value;
};

struct resolver {
    struct module_by_identity *modules;
    struct source_texts *texts;
    char **unavailable_modules;
};

struct resolver *resolver_create(void)
{
    struct resolver *resolver = NEW(struct resolver);
    sh_new_strdup(resolver->modules);
    resolver->texts = source_texts_create();
    return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
    if (!resolver)
        return;
    for (ptrdiff_t i = 0; i < shlen(resolver->modules); i++) {
        source_finder_destroy(resolver->modules[i].value.sources);
        binary_close(resolver->modules[i].value.binary);
    }
    shfree(resolver->modules);
    source_texts_destroy(resolver->texts);
    FOR_EACH (path, resolver->unavailable_modules)
        free(*path);
    arrfree(resolver->unavailable_modules);
    free(resolver);
}

static void note_unavailable(struct resolver *resolver, const char *printable_path)
{
    FOR_EACH (path, resolver->unavailable_modules) {
        if (strcmp(*path, printable_path) == 0)
            return;
    }
    arrput(resolver->unavailable_modules, text_copy(printable_path));
}

static struct module open_module(struct resolver *resolver, const struct code_address *address)
{
    struct module module = {.binary = binary_open(address->module, address->build_id),
                            .is_installed = module_is_installed(address->module)};
    if (module.binary)
        module.sources = source_finder_create(module.binary, address->module, resolver->texts);
    return module;
}

/* Marks `answer` if the module's file is unavailable. */
static struct module find_module(struct resolver *resolver, const struct code_address *address,
                                 struct answer *answer)
{
    /* Generated code and the kernel's vDSO never had a file, so none is missing. */
    if (address->module[0] != '/')
        return (struct module){0};
    char *identity = text_format("%s %s", address->build_id, address->module);
    if (shgeti(resolver->modules, identity) < 0) {
        struct module opened = open_module(resolver, address);
        shput(resolver->modules, identity, opened);
    }
    struct module module = shget(resolver->modules, identity);
    free(identity);
    if (!module.binary) {
        note_unavailable(resolver, answer->module);
        answer->lacks_binary = true;
    }
    return module;
}

static void add_frame(struct answer *answer, const struct module *module, const struct place *place)
{
    struct source_frame frame = {.function = place->function, .in_installed_module = module->is_installed};
    if (place->file) {
        const struct source_file *file = source_finder_find(module->sources, place);
        frame.file = file->path;
        frame.line = place->line > 0 ? place->line : 0;
        frame.text = file->text ? source_text_excerpt(file->text, place->line) : NULL;
        frame.in_system_header =
            file->is_system_header || (!module->is_installed && source_is_installed(file->path));
    }
    answer_add_frame(answer, &frame);
    free(frame.text);
}

static void add_script_frame(struct resolver *resolver, const struct code_address *address,
                             struct answer *answer)
{
    const struct source_text *text = source_texts_get(resolver->texts, address->module);
    struct source_frame frame = {.function = (char *)address->script_function,
                                 .file = (char *)address->module,
                                 .line = (int)(address->offset % INT_MAX),
                                 .in_system_header =
                                     strstr(address->module, "/lib/python") || address->module[0] == '<'};
    frame.text = text ? source_text_excerpt(text, frame.line) : NULL;
    answer_add_frame(answer, &frame);
    free(frame.text);
}

void resolver_add_frames(struct resolver *resolver, const struct code_address *address, struct answer *answer)
{
    if (address->script_function) {
        add_script_frame(resolver, address, answer);
        return;
    }
    struct module module = find_module(resolver, address, answer);
    struct debug_info *info = module.binary ? binary_debug_info(module.binary) : NULL;
    struct place *places = NULL;
    if (info)
        places_add_at(&places, info, address->offset);
    if (!places)
        arrput(places, (struct place){0});
    struct place *outermost = &arrlast(places);
    if (!outermost->function && module.binary)
        outermost->function = symbol_table_function_at(binary_symbols(module.binary), address->offset);
    FOR_EACH (place, places)
        add_frame(answer, &module, place);
    places_free(places);
}

void resolver_add_tail_frames(struct resolver *resolver, const struct code_address *address,
                              struct answer *answer)
{
    struct module module = find_module(resolver, address, answer);
    if (!module.binary)
        return;
    struct place *places = NULL;
    tail_calls_add_places(&places, module.binary, address->offset, answer->callee);
    FOR_EACH (place, places)
        add_frame(answer, &module, place);
    places_free(places);
}

void resolver_add_handler_frames(struct resolver *resolver, const struct code_address *address,
                                 enum entry_kind kind, struct answer *answer)
{
    struct module module = find_module(resolver, address, answer);
    bool is_described = module.binary && binary_debug_info(module.binary);
    struct elf_file *file = is_described ? elf_file_open(address->module, address->build_id) : NULL;
    struct place *places = NULL;
    if (file) {
        uint64_t *entries = entry_points_of(file, kind);
        answer->is_ambiguous = !tail_calls_find_handler(&places, module.binary, entries, answer->callee);
        arrfree(entries);
    } else {
        /* The user's code that cannot be searched may hold the handler. */
        answer->is_ambiguous = !module.is_installed;
    }
    if (!places)
        arrput(places, (struct place){0});
    FOR_EACH (place, places)
        add_frame(answer, &module, place);
    places_free(places);
    elf_file_close(file);
}

char *const *resolver_unavailable_modules(const struct resolver *resolver)
{
    return resolver->unavailable_modules;
}
