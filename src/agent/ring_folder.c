#include "agent/ring_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/proc.h"
#include "base/text.h"

#define FOLDER_PREFIX "parlens-"

/* A rank that is just starting may add a file while the folder is being emptied. */
enum {
    REMOVAL_ATTEMPTS = 3
};

const char *ring_folder_parent(void)
{
    const char *parent = getenv(RING_PARENT_VARIABLE);
    return parent && parent[0] ? parent : "/dev/shm";
}

static int open_hub(struct ring_folder *folder, bool is_new)
{
    char *path = text_format("%s/" RING_HUB_NAME, folder->path);
    folder->hub_file =
        open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | (is_new ? O_CREAT | O_EXCL : 0), S_IRUSR | S_IWUSR);
    free(path);
    struct ring_hub contents = {
        .layout = RING_LAYOUT, .agent = getpid(), .pid_namespace = proc_own_pid_namespace()};
    struct stat status;
    if (folder->hub_file < 0 || flock(folder->hub_file, LOCK_EX | LOCK_NB) < 0 ||
        (is_new && write(folder->hub_file, &contents, sizeof contents) != sizeof contents) ||
        fstat(folder->hub_file, &status) < 0 || status.st_uid != geteuid() ||
        status.st_size != sizeof contents)
        return -1;
    void *hub = mmap(NULL, sizeof contents, PROT_READ | PROT_WRITE, MAP_SHARED, folder->hub_file, 0);
    folder->hub = hub == MAP_FAILED ? NULL : hub;
    return folder->hub && folder->hub->layout == RING_LAYOUT ? 0 : -1;
}

static struct ring_folder *folder_at(char *path)
{
    struct ring_folder *folder = NEW(struct ring_folder);
    folder->path = path;
    folder->hub_file = -1;
    return folder;
}

struct ring_folder *ring_folder_create(struct error *err)
{
    /* Absolute, because ranks may change their directory. */
    char parent[PATH_MAX];
    struct ring_folder *folder = NULL;
    if (realpath(ring_folder_parent(), parent)) {
        folder = folder_at(text_format("%s/" FOLDER_PREFIX "XXXXXX", parent));
        if (mkdtemp(folder->path) && open_hub(folder, true) == 0)
            return folder;
    }
    fail(err, "cannot make the rings in %s: %s; name another folder in memory with " RING_PARENT_VARIABLE,
         ring_folder_parent(), strerror(errno));
    ring_folder_remove(folder);
    return NULL;
}

struct ring_folder *ring_folder_reclaim(const char *path)
{
    if (strncmp(path_leaf(path), FOLDER_PREFIX, strlen(FOLDER_PREFIX)) != 0)
        return NULL;
    struct ring_folder *folder = folder_at(text_copy(path));
    if (open_hub(folder, false) == 0)
        return folder;
    ring_folder_close(folder);
    return NULL;
}

static void empty_folder(const char *path)
{
    DIR *listing = opendir(path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
}

/* A rank holds the folder's own lock while it starts an agent there. */
static void remove_if_forsaken(const char *path)
{
    struct ring_hub hub = {0};
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return;
    int hub_file = openat(folder, RING_HUB_NAME, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (hub_file >= 0 && read(hub_file, &hub, sizeof hub) == sizeof hub && hub.is_far &&
        flock(folder, LOCK_EX | LOCK_NB) == 0)
        ring_folder_remove(ring_folder_reclaim(path));
    if (hub_file >= 0)
        close(hub_file);
    close(folder);
}

/* A batch system may kill every far agent, and so leave an almost empty folder of each job. */
static void sweep_beside(const char *path)
{
    int parent_length = (int)(path_leaf(path) - path);
    char *parent = text_format("%.*s", parent_length, path);
    DIR *listing = opendir(parent);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *sibling = text_format("%s%s", parent, entry->d_name);
        if (strncmp(entry->d_name, FOLDER_PREFIX, strlen(FOLDER_PREFIX)) == 0 && strcmp(sibling, path) != 0)
            remove_if_forsaken(sibling);
        free(sibling);
    }
    if (listing)
        closedir(listing);
    free(parent);
}

struct ring_folder *ring_folder_adopt_far(const char *path)
{
    if (strncmp(path_leaf(path), FOLDER_PREFIX, strlen(FOLDER_PREFIX)) != 0)
        return NULL;
    sweep_beside(path);
    struct ring_folder *forsaken = ring_folder_reclaim(path);
    if (forsaken) {
        forsaken->hub->closed = true;
        ring_folder_close(forsaken);
        empty_folder(path);
    }
    struct ring_folder *folder = folder_at(text_copy(path));
    if (open_hub(folder, true) < 0) {
        /* Unless the hub is another agent's, which was never opened. */
        if (folder->hub_file >= 0)
            empty_folder(path);
        ring_folder_close(folder);
        return NULL;
    }
    folder->hub->is_far = true;
    return folder;
}

char **ring_folder_troubles(const struct ring_folder *folder)
{
    char **troubles = NULL;
    DIR *listing = opendir(folder->path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char reason[PATH_MAX] = "";
        if (strncmp(entry->d_name, RING_TROUBLE_PREFIX, strlen(RING_TROUBLE_PREFIX)) == 0 &&
            readlinkat(dirfd(listing), entry->d_name, reason, sizeof reason - 1) > 0)
            arrput(troubles, text_printable(reason));
    }
    if (listing)
        closedir(listing);
    return troubles;
}

void ring_folder_remove(struct ring_folder *folder)
{
    if (!folder)
        return;
    if (folder->hub)
        folder->hub->closed = true;
    for (int attempt = 0; attempt < REMOVAL_ATTEMPTS && rmdir(folder->path) < 0; attempt++)
        empty_folder(folder->path);
    ring_folder_close(folder);
}

void ring_folder_close(struct ring_folder *folder)
{
    if (folder->hub)
        munmap(folder->hub, sizeof *folder->hub);
    if (folder->hub_file >= 0)
        close(folder->hub_file);
    free(folder->path);
    free(folder);
}
