#include "launch/probes/workbench.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"

enum {
    ABANDONED_AFTER_SECONDS = 24 * 60 * 60
};

static const char BENCH_PREFIX[] = ".parlens-build-";

void workbench_destroy(char *bench)
{
    DIR *listing = bench ? opendir(bench) : NULL;
    if (listing) {
        for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
            unlinkat(dirfd(listing), entry->d_name, 0);
        closedir(listing);
        rmdir(bench);
    }
    free(bench);
}

/* By age, because the build may run on another node, and shared file systems often lack locks. */
static void clear_abandoned(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        struct stat status;
        if (strncmp(entry->d_name, BENCH_PREFIX, strlen(BENCH_PREFIX)) == 0 &&
            fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISDIR(status.st_mode) && time(NULL) - status.st_mtime > ABANDONED_AFTER_SECONDS)
            workbench_destroy(text_format("%s/%s", folder, entry->d_name));
    }
    closedir(listing);
}

char *workbench_create(const char *folder, const char *advice, struct error *err)
{
    clear_abandoned(folder);
    char *bench = text_format("%s/%sXXXXXX", folder, BENCH_PREFIX);
    if (path_make_folders(folder) == 0 && mkdtemp(bench))
        return bench;
    fail(err, "cannot write to %s: %s; %s", folder, strerror(errno), advice);
    free(bench);
    return NULL;
}
