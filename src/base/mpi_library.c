#include "base/mpi_library.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/mpi_family.h"

/* A library starts with its build id, if it has one, and the addresses of its symbols. The dynamic linker has
 * just read those pages, whereas all of the file would cost every rank tens of megabytes. */
enum {
    HASHED_BYTES = 128 * 1024
};

bool mpi_library_fingerprint(const char *library, uint64_t *fingerprint)
{
    int file = open(library, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    struct stat status = {0};
    fstat(file, &status);
    size_t length = status.st_size < HASHED_BYTES ? (size_t)status.st_size : HASHED_BYTES;
    void *start = mmap(NULL, length, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (!start || start == MAP_FAILED)
        return false;
    *fingerprint = XXH64(start, length, (uint64_t)status.st_size);
    munmap(start, length);
    return true;
}

/* The library lies in PREFIX/lib or PREFIX/lib64, or below, as in /usr/lib/x86_64-linux-gnu. */
static bool cut_to_prefix(char *path)
{
    for (char *slash = strrchr(path, '/'); slash; slash = strrchr(path, '/')) {
        *slash = '\0';
        if (strcmp(slash + 1, "lib") == 0 || strcmp(slash + 1, "lib64") == 0)
            return true;
    }
    return false;
}

static bool is_program(char path[PATH_MAX], int length)
{
    return length < PATH_MAX && access(path, X_OK) == 0;
}

bool mpi_library_find_tool(const char *library, const char *name, char path[PATH_MAX])
{
    char prefix[PATH_MAX];
    if (!realpath(library, prefix))
        return false;
    const struct mpi_family *family = mpi_family_of_library(prefix);
    if (!cut_to_prefix(prefix))
        return false;
    /* A distribution's MPIs share a prefix, and their programs are told apart by a suffix. */
    if (family && is_program(path, snprintf(path, PATH_MAX, "%s/bin/%s.%s", prefix, name, family->name)))
        return true;
    return is_program(path, snprintf(path, PATH_MAX, "%s/bin/%s", prefix, name));
}
