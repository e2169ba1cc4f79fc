#include "launch/task_job.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "launch/program.h"
#include "launch/spread/launcher_calls.h"
#include "launch/spread/mca_settings.h"

static const char RUNTIME_LIBRARY[] = "libparlens-flow.so";

static const char BINDING_OPTIONS[] =
    "bind-to bind-to-core bind-to-socket map-by cpus-per-proc cpus-per-rank "
    "cpu-set cpu-list slot-list rf rankfile";
static const char *const BINDING_PARAMETERS[] = {"hwloc_base_binding_policy", "hwloc_default_binding_policy",
                                                 "rmaps_base_mapping_policy", "rmaps_default_mapping_policy",
                                                 "rmaps_rank_file_path",      "hwloc_base_cpu_list"};

static bool section_names_runtime(Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
        return false;
    Elf_Data *entries = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (name && text_starts_with(name, RUNTIME_LIBRARY))
            return true;
    }
    return false;
}

bool program_runs_tasks(const char *name)
{
    char *path = program_find(name);
    int file = path && program_kind_of(path) == PROGRAM_DYNAMIC ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    free(path);
    if (file < 0)
        return false;
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    bool runs_tasks = false;
    for (Elf_Scn *section = NULL; !runs_tasks && (section = elf_nextscn(elf, section));)
        runs_tasks = section_names_runtime(elf, section);
    elf_end(elf);
    close(file);
    return runs_tasks;
}

static bool call_says_how_to_bind(const struct launcher_call *call)
{
    bool says = false;
    FOR_EACH (option, call->options)
        says |= is_one_of(option->name, BINDING_OPTIONS);
    for (size_t i = 0; i < COUNT_OF(BINDING_PARAMETERS); i++) {
        FOR_EACH (option, call->options)
            says |= text_equal(option->name, BINDING_PARAMETERS[i]);
        char *setting = mca_setting(call->launcher, BINDING_PARAMETERS[i]);
        says |= setting != NULL;
        free(setting);
    }
    return says;
}

void task_job_unbind(char *const *command)
{
    struct launcher_call *calls = launcher_calls_of(command);
    if (calls && !call_says_how_to_bind(calls)) {
        setenv(OMPI_MCA_PREFIX "hwloc_base_binding_policy", "none", true);
        setenv(PRTE_MCA_PREFIX "hwloc_default_binding_policy", "none", true);
    }
    launcher_calls_free(calls);
}
