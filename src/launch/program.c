#include "launch/program.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/exit_status.h"
#include "base/text.h"

static bool is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static enum program_kind kind_of_elf(Elf *elf)
{
    size_t count = 0;
    if (elf_getphdrnum(elf, &count) < 0 || count == 0)
        return PROGRAM_OTHER;
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (gelf_getphdr(elf, (int)i, &segment) && segment.p_type == PT_INTERP)
            return PROGRAM_DYNAMIC;
    }
    GElf_Ehdr header;
    bool is_library = gelf_getehdr(elf, &header) && header.e_entry == 0;
    return is_library ? PROGRAM_OTHER : PROGRAM_STATIC;
}

enum program_kind program_kind_of(const char *path)
{
    int file = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return PROGRAM_OTHER;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    enum program_kind kind = elf_kind(elf) == ELF_K_ELF ? kind_of_elf(elf) : PROGRAM_SCRIPT;
    elf_end(elf);
    close(file);
    return kind;
}

char *program_find(const char *name)
{
    if (strchr(name, '/'))
        return access(name, F_OK) == 0 ? text_copy(name) : NULL;
    char *folders = text_copy(getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin");
    char *found = NULL;
    for (char *rest = folders; rest && !found;) {
        const char *folder = strsep(&rest, ":");
        char *path = text_format("%s/%s", folder[0] ? folder : ".", name);
        if (is_regular_file(path) && access(path, X_OK) == 0)
            found = path;
        else
            free(path);
    }
    free(folders);
    return found;
}

int program_check(const char *name, struct error *err)
{
    char *path = program_find(name);
    int status = 0;
    if (!path) {
        status = EXIT_NOT_FOUND;
        if (is_regular_file(name))
            fail(err, "%s: command not found; for the file in this directory, write ./%s", name, name);
        else
            fail(err, "%s: %s", name, strchr(name, '/') ? "no such file" : "command not found");
    } else if (!is_regular_file(path) || access(path, X_OK) < 0) {
        status = EXIT_NOT_EXECUTABLE;
        fail(err, "%s: not an executable file", name);
    } else if (program_kind_of(path) == PROGRAM_STATIC) {
        status = EXIT_PARLENS_FAILED;
        fail(err, "%s is statically linked, so no probe can be loaded into it; link it without -static",
             name);
    }
    free(path);
    return status;
}

pid_t program_start(char *const *command, char *const *environment, int *output)
{
    int ends[2];
    *output = -1;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    bool started = posix_spawnp(&child, command[0], &actions, NULL, command, environment) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    *output = ends[0];
    return started ? child : 0;
}

char *program_output(char *const *command)
{
    int pipe_end = -1;
    pid_t child = program_start(command, environ, &pipe_end);
    FILE *stream = fdopen(pipe_end, "r");
    if (!stream)
        return NULL;
    char *output = NULL;
    size_t capacity = 0;
    bool has_output = getdelim(&output, &capacity, '\0', stream) > 0;
    fclose(stream);
    int status = 0;
    if (child && waitpid(child, &status, 0) == child && status == 0 && has_output)
        return output;
    free(output);
    return NULL;
}
