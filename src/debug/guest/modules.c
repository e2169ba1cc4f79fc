#include "debug/guest/modules.h"

#include <stdlib.h>

#include "base/build_id.h"
#include "base/containers.h"
#include "base/library_kind.h"
#include "base/text.h"

static char *build_id_words(const struct dl_phdr_info *loaded)
{
    const uint8_t *bytes = NULL;
    size_t size = build_id_find(loaded->dlpi_addr, loaded->dlpi_phdr, loaded->dlpi_phnum, &bytes);
    char *hex = text_copy("");
    for (size_t i = 0; i < size; i++)
        text_append(&hex, "%02x", bytes[i]);
    return hex;
}

static int add_module(struct dl_phdr_info *loaded, size_t size, void *context)
{
    (void)size;
    struct own_module **modules = context;
    if (library_kind_of(loaded->dlpi_name) != LIBRARY_PROGRAM)
        return 0;
    struct own_module module = {
        .path = realpath(loaded->dlpi_name[0] ? loaded->dlpi_name : "/proc/self/exe", NULL),
        .bias = loaded->dlpi_addr};
    if (!module.path)
        return 0;
    module.build_id = build_id_words(loaded);
    /* They are in the order of their addresses. */
    for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (!module.end)
            module.start = module.bias + segment->p_vaddr;
        module.end = module.bias + segment->p_vaddr + segment->p_memsz;
    }
    arrput(*modules, module);
    return 0;
}

struct own_module *own_modules_list(void)
{
    struct own_module *modules = NULL;
    dl_iterate_phdr(add_module, &modules);
    return modules;
}

void own_modules_free(struct own_module *modules)
{
    FOR_EACH (module, modules) {
        free(module->path);
        free(module->build_id);
    }
    arrfree(modules);
}
