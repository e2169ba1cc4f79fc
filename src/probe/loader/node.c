#include "probe/loader/node.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "log/ring.h"

enum {
    MOST_VARIABLES = 32,
    VARIABLE_BYTES = 64 * 1024
};

/* The agent gets no more of the rank's environment, so that nothing takes it for a rank. */
static struct {
    bool is_far;
    char *variables[MOST_VARIABLES + 1];
    char text[VARIABLE_BYTES];
} node;

void node_read_environment(void)
{
    struct utsname system;
    const char *root_host = getenv(ROOT_HOST_VARIABLE);
    if (!root_host || uname(&system) < 0)
        return;

    node.is_far = strcmp(root_host, system.nodename) != 0;
    size_t count = 0;
    size_t used = 0;
    for (char **variable = environ; node.is_far && *variable && count < MOST_VARIABLES; variable++) {
        size_t size = strlen(*variable) + 1;
        if ((text_starts_with(*variable, "PARLENS_") || text_starts_with(*variable, "LD_LIBRARY_PATH=")) &&
            size <= VARIABLE_BYTES - used) {
            node.variables[count++] = memcpy(node.text + used, *variable, size);
            used += size;
        }
    }
}

static bool has_agent(int folder)
{
    int hub = openat(folder, RING_HUB_NAME, O_RDONLY | O_CLOEXEC);
    bool is_locked = hub >= 0 && flock(hub, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    if (hub >= 0)
        close(hub);
    return is_locked;
}

/* The command's first process ends once the rings can be joined, so the program is left no child. */
static void start_agent(char *ring_folder, const char *loader_path)
{
    char loader[PATH_MAX];
    char command[2 * PATH_MAX];
    if (!realpath(loader_path, loader))
        return;
    snprintf(command, sizeof command, "%s/../../bin/parlens", dirname(loader));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
    pid_t starter = 0;
    char *words[] = {command, NODE_AGENT_COMMAND, ring_folder, NULL};
    if (posix_spawn(&starter, command, &actions, NULL, words, node.variables) == 0) {
        while (waitpid(starter, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    posix_spawn_file_actions_destroy(&actions);
}

bool node_find_rings(char ring_folder[PATH_MAX], const char *loader_path)
{
    struct utsname system;
    if (!node.is_far || uname(&system) < 0)
        return true;
    /* Hosts that are only containers may share their memory. */
    size_t length = strlen(ring_folder);
    snprintf(ring_folder + length, PATH_MAX - length, "-%.*s", (int)strcspn(system.nodename, "/"),
             system.nodename);
    mkdir(ring_folder, S_IRWXU);
    int folder = open(ring_folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return false;
    struct stat status;
    bool is_ours = fstat(folder, &status) == 0 && status.st_uid == geteuid();
    while (is_ours && flock(folder, LOCK_EX) < 0 && errno == EINTR) {
    }
    if (is_ours && !has_agent(folder))
        start_agent(ring_folder, loader_path);
    bool is_served = is_ours && has_agent(folder);
    if (is_ours && !is_served)
        rmdir(ring_folder);
    flock(folder, LOCK_UN);
    close(folder);
    return is_served;
}
