#include "agent/module_files.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"

struct file_identity {
    dev_t device;
    ino_t inode;
};

struct known_file {
    struct file_identity key;
    struct module_file value;
};

struct module_files {
    struct known_file *known;
};

struct module_files *module_files_create(void)
{
    elf_version(EV_CURRENT);
    return NEW(struct module_files);
}

void module_files_destroy(struct module_files *files)
{
    if (!files)
        return;
    for (ptrdiff_t i = 0; i < hmlen(files->known); i++) {
        elf_end(files->known[i].value.elf);
        free(files->known[i].value.path);
    }
    hmfree(files->known);
    free(files);
}

static bool identify(const char *path, struct file_identity *identity)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    *identity = (struct file_identity){status.st_dev, status.st_ino};
    return true;
}

static struct module_file map_file(const char *path)
{
    struct module_file file = {.path = text_copy(path)};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return file;
    file.elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    elf_cntl(file.elf, ELF_C_FDREAD);
    close(descriptor);
    return file;
}

struct module_file module_files_find(struct module_files *files, pid_t pid, const char *path)
{
    char *rooted = text_format("/proc/%d/root%s", pid, path);
    struct file_identity theirs;
    struct module_file file = {0};
    if (path[0] == '/' && identify(rooted, &theirs)) {
        if (hmgeti(files->known, theirs) < 0) {
            struct file_identity ours;
            bool is_shared =
                identify(path, &ours) && ours.device == theirs.device && ours.inode == theirs.inode;
            hmput(files->known, theirs, map_file(is_shared ? path : rooted));
        }
        file = hmget(files->known, theirs);
    }
    free(rooted);
    return file;
}
