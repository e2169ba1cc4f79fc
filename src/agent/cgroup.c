#include "agent/cgroup.h"

#include <mntent.h>
#include <stdio.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"

enum {
    DECIMAL = 10,
    LINE_SIZE = 4096
};

/* Version 1 spells "no limit" as a number near 2^63. */
static const uint64_t NO_LIMIT_FROM = UINT64_C(1) << 62;

struct cgroup_version {
    const char *file_system;
    const char *controller; /* NULL for the one hierarchy that has them all */
    const char *counter;
    const char *limit;
    ptrdiff_t counting_levels; /* only version 2 counts a kill in the cgroups above the victim's too */
};

/* Where both are mounted, version 1 has the controller. */
static const struct cgroup_version VERSIONS[] = {
    {"cgroup", "memory", "memory.oom_control", "memory.limit_in_bytes", 1},
    {"cgroup2", NULL, "memory.events", "memory.max", 2},
};

/* Reads the number on the first line that starts with `label`. */
static bool read_number(const char *path, const char *label, uint64_t *number)
{
    FILE *file = fopen(path, "re");
    char line[LINE_SIZE];
    bool is_found = false;
    while (file && !is_found && fgets(line, sizeof line, file))
        is_found = text_starts_with(line, label);
    if (file)
        fclose(file);
    if (is_found)
        *number = strtoull(line + strlen(label), NULL, DECIMAL);
    return is_found;
}

bool read_kill_count(const char *path, uint64_t *count)
{
    return read_number(path, "oom_kill ", count);
}

static bool names_controller(char *controllers, const char *wanted)
{
    if (!wanted)
        return !controllers[0];
    while (controllers) {
        if (strcmp(strsep(&controllers, ","), wanted) == 0)
            return true;
    }
    return false;
}

/* Each line is "NUMBER:CONTROLLERS:PATH". Returns NULL if none is for this version. */
static char *find_membership(const char *path, const struct cgroup_version *version)
{
    FILE *file = fopen(path, "re");
    char line[LINE_SIZE];
    char *found = NULL;
    while (file && !found && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (rest && names_controller(controllers, version->controller))
            found = text_copy(strsep(&rest, "\n"));
    }
    if (file)
        fclose(file);
    return found;
}

static char *find_mount(const char *path, const struct cgroup_version *version)
{
    FILE *mounts = setmntent(path, "re");
    struct mntent mount;
    char strings[LINE_SIZE];
    char *found = NULL;
    while (mounts && !found && getmntent_r(mounts, &mount, strings, sizeof strings)) {
        if (strcmp(mount.mnt_type, version->file_system) == 0 &&
            (!version->controller || hasmntopt(&mount, version->controller)))
            found = text_copy(mount.mnt_dir);
    }
    if (mounts)
        endmntent(mounts);
    return found;
}

/* A container may have only its own part of the hierarchy mounted, and yet see the whole path. */
static char *find_folder(const char *mount, const char *membership)
{
    for (const char *tail = membership; tail; tail = strchr(tail + 1, '/')) {
        char *folder = text_format("%s%s", mount, tail[1] ? tail : "");
        if (access(folder, F_OK) == 0)
            return folder;
        free(folder);
    }
    return text_copy(mount);
}

static void read_level(struct memory_cgroup *cgroup, const char *folder, const struct cgroup_version *version)
{
    char *counter = text_format("%s/%s", folder, version->counter);
    if (arrlen(cgroup->kill_counters) < version->counting_levels && access(counter, R_OK) == 0)
        arrput(cgroup->kill_counters, counter);
    else
        free(counter);

    char *limit_path = text_format("%s/%s", folder, version->limit);
    uint64_t limit = 0;
    if (read_number(limit_path, "", &limit) && limit > 0 && limit < NO_LIMIT_FROM &&
        (!cgroup->limit_bytes || limit < cgroup->limit_bytes))
        cgroup->limit_bytes = limit;
    free(limit_path);
}

struct memory_cgroup memory_cgroup_find(const char *membership_path, const char *mounts_path)
{
    struct memory_cgroup cgroup = {0};
    for (size_t i = 0; i < COUNT_OF(VERSIONS) && !cgroup.kill_counters; i++) {
        char *membership = find_membership(membership_path, &VERSIONS[i]);
        char *mount = membership && membership[0] == '/' ? find_mount(mounts_path, &VERSIONS[i]) : NULL;
        char *folder = mount ? find_folder(mount, membership) : NULL;
        while (folder && strlen(folder) >= strlen(mount)) {
            read_level(&cgroup, folder, &VERSIONS[i]);
            char *slash = strrchr(folder, '/');
            *(slash ? slash : folder) = '\0';
        }
        free(folder);
        free(mount);
        free(membership);
    }
    return cgroup;
}
