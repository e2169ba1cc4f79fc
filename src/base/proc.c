#include "base/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PROC_PATH_SIZE = 96,
    STAT_TEXT_SIZE = 1024,
    DECIMAL = 10,
    FLAG_EXITING = 4,
    FLAG_KILLED = 0x400
};

/* As numbered in proc(5). */
enum {
    STAT_STATE = 3,
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_START_TIME = 22,
    STAT_PENDING_SIGNALS = 31,
    STAT_EXIT_STATUS = 52
};

ssize_t proc_read(pid_t pid, const char *leaf, char *text, size_t size)
{
    char path[PROC_PATH_SIZE];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, leaf);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    ssize_t length = read(file, text, size - 1);
    close(file);
    text[length < 0 ? 0 : length] = '\0';
    return length;
}

bool proc_stat(pid_t id, struct proc_stat *stat)
{
    char text[STAT_TEXT_SIZE];
    /* The command's name comes before the state, and may hold spaces and brackets. */
    const char *name_end = proc_read(id, "stat", text, sizeof text) > 0 ? strrchr(text, ')') : NULL;
    if (!name_end)
        return false;
    *stat = (struct proc_stat){0};
    uint64_t flags = 0;
    int field = STAT_STATE;
    for (const char *space = name_end + 1; space && *space; space = strchr(space + 1, ' '), field++) {
        uint64_t value = strtoull(space + 1, NULL, DECIMAL);
        if (field == STAT_STATE)
            stat->state = space[1];
        else if (field == STAT_PARENT)
            stat->parent = (pid_t)value;
        else if (field == STAT_FLAGS)
            flags = value;
        else if (field == STAT_PENDING_SIGNALS)
            stat->is_doomed = (flags & FLAG_KILLED) || (value >> (SIGKILL - 1) & 1);
        else if (field == STAT_START_TIME)
            stat->start_time = value;
        else if (field == STAT_EXIT_STATUS)
            stat->exit_status = (int)value;
    }
    stat->is_exiting = flags & FLAG_EXITING;
    return true;
}

pid_t proc_parent(pid_t pid)
{
    struct proc_stat stat;
    return proc_stat(pid, &stat) ? stat.parent : 0;
}

void proc_list(const char *folder, void (*visit)(pid_t id, void *context), void *context)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, DECIMAL);
        if (id > 0)
            visit(id, context);
    }
    closedir(listing);
}

uint64_t proc_own_pid_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}
