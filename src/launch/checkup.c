#include "launch/checkup.h"

#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "agent/ring_folder.h"
#include "base/containers.h"
#include "base/text.h"
#include "launch/installation.h"
#include "launch/launcher.h"
#include "launch/probes/probe_shelf.h"

enum {
    BYTES_PER_MEGABYTE = 1024 * 1024,
    ROOMY_MEGABYTES = 256,
    LAST_SCOPE_THAT_ALLOWS_PARENTS = '1'
};

void observe(struct observation **list, enum health health, char *text)
{
    struct observation observation = {.health = health};
    observation.text = text;
    arrput(*list, observation);
}

static bool check_family(struct observation **list, const struct mpi_family *family)
{
    char *probe = installed_library(family->name);
    char *launcher = launcher_find(family);
    bool has_probe = access(probe, R_OK) == 0;
    if (!has_probe)
        observe(list, HEALTH_LIMITED,
                text_format("%s: no built-in probe; `parlens probe build --mpicc PATH` makes one",
                            family->title));
    else if (!launcher)
        observe(list, HEALTH_LIMITED,
                text_format("%s: probe built, but its mpiexec is not on PATH", family->title));
    else
        observe(list, HEALTH_GOOD, text_format("%s: probe built, launcher %s", family->title, launcher));
    if (launcher && family == mpi_family_named("openmpi") && geteuid() == 0 &&
        !getenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"))
        observe(list, HEALTH_LIMITED,
                text_copy("Open MPI runs as root only with OMPI_ALLOW_RUN_AS_ROOT=1 and "
                          "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"));
    free(probe);
    free(launcher);
    return has_probe;
}

static bool check_site_probe(struct observation **list, const struct probe_record *record)
{
    char *text = probe_record_describe(record);
    bool is_ready = record->state == PROBE_READY;
    char *launcher = is_ready ? launcher_beside(record->library) : NULL;
    if (launcher)
        text_append(&text, ": probe built, launcher %s", launcher);
    else if (is_ready)
        text_append(&text, ": probe built; it has no mpiexec of its own, so name a launcher");
    observe(list, launcher ? HEALTH_GOOD : HEALTH_LIMITED, text);
    free(launcher);
    return is_ready;
}

static void check_libraries(struct observation **list)
{
    char *loader = installed_library("loader");
    bool has_loader = access(loader, R_OK) == 0;
    observe(list, has_loader ? HEALTH_GOOD : HEALTH_BROKEN,
            text_format("loader: %s%s", loader, has_loader ? "" : " is missing"));
    free(loader);
    bool has_probe = false;
    for (size_t i = 0; i < MPI_FAMILY_COUNT; i++)
        has_probe |= check_family(list, &MPI_FAMILIES[i]);
    struct probe_record *records = probe_shelf_list();
    FOR_EACH (record, records)
        has_probe |= check_site_probe(list, record);
    probe_records_free(records);
    if (!has_probe)
        observe(list, HEALTH_BROKEN, text_copy("this build has no probe for any MPI"));
}

static void check_shared_memory(struct observation **list)
{
    struct error err;
    struct statvfs space = {0};
    struct ring_folder *rings = ring_folder_create(&err);
    if (!rings) {
        observe(list, HEALTH_BROKEN, text_copy(err.text));
        return;
    }
    statvfs(rings->path, &space);
    ring_folder_remove(rings);
    unsigned long megabytes = space.f_bavail * space.f_frsize / BYTES_PER_MEGABYTE;
    observe(list, megabytes >= ROOMY_MEGABYTES ? HEALTH_GOOD : HEALTH_LIMITED,
            text_format("rings: %lu MB free in %s; a rank takes a little over 2 MB", megabytes,
                        ring_folder_parent()));
}

static void check_inspection(struct observation **list)
{
    FILE *scope = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
    bool may_trace = !scope || fgetc(scope) <= LAST_SCOPE_THAT_ALLOWS_PARENTS;
    if (scope)
        fclose(scope);
    observe(list, may_trace ? HEALTH_GOOD : HEALTH_LIMITED,
            text_copy(may_trace
                          ? "stacks: kernel.yama.ptrace_scope lets Parlens inspect its own ranks"
                          : "stacks: kernel.yama.ptrace_scope forbids ptrace, so a stall has no stack, and a "
                            "deadlock among threads is not proven"));
    bool has_times = access("/proc/self/schedstat", R_OK) == 0;
    observe(
        list, has_times ? HEALTH_GOOD : HEALTH_LIMITED,
        text_copy(has_times
                      ? "deadlocks: the kernel reports each thread's time on a processor"
                      : "deadlocks: this kernel has no /proc/PID/schedstat, so they show only as stalls"));
}

struct observation *checkup(void)
{
    struct observation *list = NULL;
    check_libraries(&list);
    check_shared_memory(&list);
    check_inspection(&list);
    return list;
}
