/* The preloaded library. It knows no MPI's types, and does nothing in a process without MPI. Once it finds
 * one, it loads the probe that fits and hands it every call. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "log/ring_writer.h"
#include "probe/attach.h"
#include "probe/loader/heap.h"
#include "probe/loader/node.h"
#include "probe/loader/probe_choice.h"
#include "probe/loader/settings.h"

enum {
    EXIT_UNDEFINED_SYMBOL = 127
};

static const char *const ENTRY_NAMES[ENTRY_COUNT] = {
#define FUNCTION(name, ...) #name, "P" #name,
#include "probe/mpi_functions.def"
#undef FUNCTION
};

static call_handler attach_and_call;
call_handler *_Atomic current_handler = attach_and_call;

static struct probe_host host;
static char ring_folder[PATH_MAX];
static bool runs_tasks;
static pthread_mutex_t attach_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static Dl_info module_of(const void *address)
{
    Dl_info info = {0};
    dladdr(address, &info);
    return info;
}

struct module_search {
    size_t skip;
    char path[PATH_MAX];
};

static int copy_module_path(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct module_search *search = context;
    if (search->skip-- > 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", module->dlpi_name);
    return 1;
}

/* Python and plug-in hosts open MPI privately, where only a search of each module finds it. */
static void *find_private_symbol(const char *name)
{
    for (size_t index = 0;; index++) {
        struct module_search search = {.skip = index};
        if (!dl_iterate_phdr(copy_module_path, &search))
            return NULL;
        void *module = search.path[0] ? dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (!module)
            continue;
        void *symbol = dlsym(module, name);
        dlclose(module);
        if (symbol && module_of(symbol).dli_fbase != module_of(&host).dli_fbase)
            return symbol;
    }
}

static struct call_result forward(unsigned entry, struct call_frame *frame)
{
    void *target = host.targets[entry] ? host.targets[entry] : find_private_symbol(ENTRY_NAMES[entry]);
    if (!target) {
        dprintf(STDERR_FILENO, "%s: undefined symbol: %s\n", program_invocation_name, ENTRY_NAMES[entry]);
        _exit(EXIT_UNDEFINED_SYMBOL);
    }
    return call_forward(target, frame);
}

static void find_targets(void *library)
{
    for (size_t entry = 0; entry < ENTRY_COUNT; entry++) {
        void *next = dlsym(RTLD_NEXT, ENTRY_NAMES[entry]);
        host.targets[entry] = next ? next : dlsym(library, ENTRY_NAMES[entry]);
    }
    for (size_t entry = 0; entry < ENTRY_COUNT; entry += 2) {
        void *plain = host.targets[entry];
        void *profiling = host.targets[entry + 1];
        host.leads_to_tool[entry] = plain && profiling && plain != profiling &&
                                    module_of(plain).dli_fbase != module_of(profiling).dli_fbase;
    }
}

static call_handler *load_probe(void *library, const char *library_path)
{
    probe_attach_function *attach = probe_choose(library, library_path, ring_folder);
    if (!attach)
        return NULL;
    host.ring_folder = ring_folder;
    host.forward = forward;
    host.heap = heap_follow();
    return attach(&host);
}

static void stop_recording_in_child(void)
{
    current_handler = forward;
}

static bool find_rings(void)
{
    return ring_folder[0] && node_find_rings(ring_folder, module_of(&host).dli_fname);
}

static void attach_to(const void *mpi_symbol)
{
    const char *path = module_of(mpi_symbol).dli_fname;
    /* Globally, because a probe links no MPI and takes the predefined handles from the one that is loaded. */
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    find_targets(library);
    current_handler = forward;
    runs_tasks |= dlsym(RTLD_DEFAULT, TASK_RUNTIME_SYMBOL) != NULL;
    call_handler *recording = !runs_tasks && find_rings() ? load_probe(library, path) : NULL;
    if (recording) {
        pthread_atfork(NULL, NULL, stop_recording_in_child);
        current_handler = recording;
    }
}

static void attach_if_loaded(bool search_everywhere)
{
    static const char ANY_MPI_SYMBOL[] = "PMPI_Init";
    int saved_errno = errno;
    pthread_mutex_lock(&attach_lock);
    settings_prepare();
    /* Read at once, as a program may clear its environment; and here, as a library's constructor may call
     * MPI. */
    const char *folder = getenv(RING_FOLDER_VARIABLE);
    if (folder && !ring_folder[0]) {
        snprintf(ring_folder, sizeof ring_folder, "%s", folder);
        probe_choice_read_environment();
        node_read_environment();
    }
    if (current_handler == attach_and_call) {
        void *symbol = dlsym(RTLD_NEXT, ANY_MPI_SYMBOL);
        if (!symbol && search_everywhere)
            symbol = find_private_symbol(ANY_MPI_SYMBOL);
        if (symbol)
            attach_to(symbol);
        dlerror();
    }
    pthread_mutex_unlock(&attach_lock);
    errno = saved_errno;
}

static struct call_result attach_and_call(unsigned entry, struct call_frame *frame)
{
    attach_if_loaded(true);
    call_handler *handler = current_handler;
    return handler == attach_and_call ? forward(entry, frame) : handler(entry, frame);
}

__attribute__((visibility("default"))) task_attach_function parlens_attach_tasks;

/* A process has one probe, so a runtime that was loaded after MPI was first called is not recorded. */
const struct task_probe *parlens_attach_tasks(void)
{
    pthread_mutex_lock(&attach_lock);
    runs_tasks = true;
    bool records_mpi = current_handler != attach_and_call && current_handler != forward;
    task_probe_start_function *start =
        !records_mpi && find_rings() ? probe_choose_for_tasks(ring_folder) : NULL;
    const struct task_probe *probe = start ? start(ring_folder) : NULL;
    pthread_mutex_unlock(&attach_lock);
    return probe;
}

/* A program that links MPI is watched from its start, so that a crash before MPI_Init is seen. */
__attribute__((constructor)) static void attach_at_start(void)
{
    attach_if_loaded(false);
}
