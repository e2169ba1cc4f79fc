#include "probe/recorder/modules.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "base/build_id.h"
#include "probe/recorder/hash.h"

enum {
    KIND_CACHE_BITS = 12,
    KIND_CACHE_WAYS = 4,
    KIND_BITS = 3
};

struct loaded_module {
    uintptr_t wanted;
    struct module_extent extent;
    const char *name; /* empty for the executable */
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

static bool extent_holds(const struct module_extent *extent, uintptr_t address)
{
    return address >= extent->start && address < extent->end;
}

static int match_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct loaded_module *module = context;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        struct module_extent extent = {info->dlpi_addr, start, start + segment->p_memsz, 0};
        if (segment->p_type != PT_LOAD || !extent_holds(&extent, module->wanted))
            continue;
        for (const char *letter = info->dlpi_name; *letter; letter++)
            extent.name_hash = hash_step(extent.name_hash, (uint8_t)*letter);
        *module = (struct loaded_module){module->wanted, extent, info->dlpi_name, info->dlpi_phdr,
                                         info->dlpi_phnum};
        return 1;
    }
    return 0;
}

static bool find_module(uintptr_t address, struct loaded_module *module)
{
    *module = (struct loaded_module){.wanted = address};
    return dl_iterate_phdr(match_module, module) != 0;
}

static size_t read_build_id(const struct loaded_module *module, uint64_t *values)
{
    const uint8_t *bytes = NULL;
    size_t size = build_id_find(module->extent.bias, module->segments, module->segment_count, &bytes);
    if (size > MAX_BUILD_ID_BYTES)
        return 0;
    for (size_t i = 0; i < size; i++)
        values[i] = bytes[i];
    return size;
}

/* Returns whether the id is new, and so still to be defined in the stream. */
static bool number_module(struct module_table *table, const struct module_extent *extent, uint64_t *id)
{
    for (size_t i = 0; i < table->count; i++) {
        *id = i + 1;
        if (memcmp(&table->defined[i], extent, sizeof *extent) == 0)
            return false;
    }
    *id = UNKNOWN_MODULE;
    if (table->count == MAX_MODULES - 1)
        return false;
    table->defined[table->count++] = *extent;
    *id = table->count;
    return true;
}

static uint64_t define_module(struct module_table *table, struct ring_writer *ring,
                              const struct loaded_module *module)
{
    uint64_t id = UNKNOWN_MODULE;
    if (!number_module(table, &module->extent, &id))
        return id;

    char resolved[PATH_MAX];
    const char *path = realpath(module->name[0] ? module->name : "/proc/self/exe", resolved);
    uint64_t values[1 + MAX_BUILD_ID_BYTES] = {id};
    size_t count = 1 + read_build_id(module, values + 1);
    ring_write_note(ring, NOTE_MODULE, values, count, path ? path : module->name);
    return id;
}

void modules_locate(struct module_table *table, struct ring_writer *ring, const uintptr_t *addresses,
                    size_t count, uint64_t *pairs)
{
    struct loaded_module module = {0};
    uint64_t id = UNKNOWN_MODULE;
    for (size_t i = 0; i < count; i++) {
        if (!extent_holds(&module.extent, addresses[i]))
            id = find_module(addresses[i], &module) ? define_module(table, ring, &module) : UNKNOWN_MODULE;
        pairs[2 * i] = id;
        pairs[2 * i + 1] = addresses[i] - module.extent.bias;
    }
}

void modules_locate_script(struct module_table *table, struct ring_writer *ring,
                           const struct script_stack *stack, uint64_t *pairs)
{
    for (size_t i = 0; i < stack->depth; i++) {
        const char *function = stack->frames[i].function;
        if (number_module(table, &(struct module_extent){.name_hash = (uintptr_t)function}, &pairs[2 * i]))
            ring_write_note(ring, NOTE_SCRIPT, VALUES(pairs[2 * i]), function);
        pairs[2 * i + 1] = stack->frames[i].line;
    }
}

bool module_segment_at(uintptr_t address, struct module_extent *segment)
{
    struct loaded_module module;
    bool is_found = find_module(address, &module);
    *segment = module.extent;
    return is_found;
}

bool module_data_of(uintptr_t code, struct module_extent *data)
{
    struct loaded_module module;
    for (size_t i = find_module(code, &module) ? module.segment_count : 0; i-- > 0;) {
        const ElfW(Phdr) *segment = &module.segments[i];
        uintptr_t start = module.extent.bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W)) {
            *data = (struct module_extent){module.extent.bias, start, start + segment->p_memsz, 0};
            return true;
        }
    }
    return false;
}

bool module_is_from_system(uintptr_t code)
{
    static const char *const FOLDERS[] = {"/usr/lib/", "/usr/lib64/", "/usr/bin/",
                                          "/lib/",     "/lib64/",     "/bin/"};
    struct loaded_module module;
    if (!find_module(code, &module))
        return false;
    const char *path = module.name[0] ? module.name : (const char *)getauxval(AT_EXECFN);
    for (size_t i = 0; path && i < sizeof FOLDERS / sizeof *FOLDERS; i++) {
        if (strncmp(path, FOLDERS[i], strlen(FOLDERS[i])) == 0)
            return true;
    }
    return false;
}

static struct module_extent mpi_code;

void modules_set_mpi_library(uintptr_t function)
{
    module_segment_at(function, &mpi_code);
}

enum library_kind library_kind_at(uintptr_t address)
{
    static _Atomic uint64_t cache[(1 << KIND_CACHE_BITS) + KIND_CACHE_WAYS];
    _Atomic uint64_t *ways = &cache[hash_index(hash_step(0, address), KIND_CACHE_BITS)];
    size_t way = 0;
    for (; way < KIND_CACHE_WAYS; way++) {
        uint64_t cached = atomic_load_explicit(&ways[way], memory_order_relaxed);
        if (cached >> KIND_BITS == address)
            return (enum library_kind)(cached & ((1 << KIND_BITS) - 1));
        if (!cached)
            break;
    }
    struct loaded_module module;
    enum library_kind kind = find_module(address, &module) ? library_kind_of(module.name) : LIBRARY_PROGRAM;
    kind = extent_holds(&mpi_code, address) ? LIBRARY_MPI : kind;
    ways[way % KIND_CACHE_WAYS] = address << KIND_BITS | kind;
    return kind;
}
