#include "analysis/handlers.h"

#include "base/containers.h"
#include "base/library_kind.h"

static bool process_knows_site(const struct process *process, const struct site *site)
{
    FOR_EACH (stream, process->streams) {
        FOR_EACH (known, (*stream)->sites) {
            if (*known == site)
                return true;
        }
    }
    return false;
}

static void add_module(struct code_address **modules, const struct module *module)
{
    if (!module->path || module->script_function || library_kind_of(module->path) != LIBRARY_PROGRAM)
        return;
    FOR_EACH (known, *modules) {
        if (known->module == module->path && known->build_id == module->build_id)
            return;
    }
    arrput(*modules, ((struct code_address){.module = module->path, .build_id = module->build_id}));
}

/* A vector. A thread's stack may show no module of its program, but the other stacks of its process do. */
static struct code_address *modules_of_callers(const struct run *run, const struct site *site)
{
    struct code_address *modules = NULL;
    FOR_EACH (process, run->processes) {
        if (!process_knows_site(*process, site))
            continue;
        FOR_EACH (stream, (*process)->streams) {
            FOR_EACH (module, (*stream)->modules)
                add_module(&modules, module);
        }
    }
    return modules;
}

/* Returns how many handlers may fit, where 2 stands for several. */
static int search(struct case_file *file, const struct code_address *modules, enum entry_kind kind,
                  const char *callee, struct handler *found)
{
    int candidates = 0;
    FOR_EACH (module, modules) {
        struct handler handler = {.module = module->module};
        bool is_ambiguous = false;
        handler.frames =
            source_map_find_handler(file->sources, module, kind, callee, &handler.count, &is_ambiguous);
        if (handler.frames)
            *found = handler;
        candidates += is_ambiguous ? 2 : handler.frames != NULL;
    }
    return candidates;
}

struct handler handler_behind(struct case_file *file, const struct site *site, const char *callee)
{
    struct code_address *modules = modules_of_callers(file->run, site);
    struct handler handler = {0};
    int candidates = search(file, modules, ENTRY_ADDRESS_TAKEN, callee, &handler);
    if (candidates == 0)
        candidates = search(file, modules, ENTRY_EXPORTED, callee, &handler);
    arrfree(modules);
    return candidates == 1 ? handler : (struct handler){0};
}
