/* The executables and libraries of several processes, each mapped once. A process in a container has its own
 * files, so they are reached through its root. */
#pragma once

#include <libelf.h>
#include <sys/types.h>

struct module_file {
    Elf *elf;   /* NULL if it is no regular file, or cannot be read */
    char *path; /* by which this process can open it: its own name, or else one below /proc/PID/root */
};

struct module_files;

struct module_files *module_files_create(void);
void module_files_destroy(struct module_files *files);

/* The file that a process knows by `path`. Borrowed. */
struct module_file module_files_find(struct module_files *files, pid_t pid, const char *path);
