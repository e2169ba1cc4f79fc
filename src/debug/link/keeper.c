#include "debug/link/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/proc.h"
#include "base/text.h"

enum {
    CHUNK_BYTES = 64 * 1024
};

static void note_descriptor(pid_t number, void *descriptors)
{
    arrput(*(int **)descriptors, number);
}

/* Whoever waits for the end of the client's own streams must not wait for the keeper. */
static void close_all_but(const int pipes[2], int lifeline)
{
    int *descriptors = NULL;
    arrput(descriptors, STDIN_FILENO);
    proc_list("/proc/self/fd", note_descriptor, &descriptors);
    FOR_EACH (descriptor, descriptors) {
        if (*descriptor != pipes[0] && *descriptor != pipes[1] && *descriptor != lifeline)
            close(*descriptor);
    }
    arrfree(descriptors);
}

/* Returns the path of the file to write, or NULL. */
static char *await_departure(int lifeline)
{
    char *path = NULL;
    char run_folder[PATH_MAX];
    for (ssize_t size; (size = recv(lifeline, run_folder, sizeof run_folder, 0)) != 0;) {
        if (size < 0 && errno != EINTR)
            break;
        if (size > 0 && !path)
            path = text_format("%.*s/" KEPT_OUTPUT_NAME, (int)size, run_folder);
    }
    return path;
}

/* What cannot be written is lost, and the job goes on. */
static void copy_output(const int pipes[2], const char *path)
{
    struct pollfd sources[] = {{pipes[0], POLLIN, 0}, {pipes[1], POLLIN, 0}};
    static char bytes[CHUNK_BYTES];
    int file = -1;
    while (sources[0].fd >= 0 || sources[1].fd >= 0) {
        poll(sources, COUNT_OF(sources), -1);
        for (struct pollfd *source = sources; source < sources + COUNT_OF(sources); source++) {
            ssize_t size = source->revents ? read(source->fd, bytes, sizeof bytes) : -1;
            if (size == 0 || (source->revents & POLLNVAL))
                source->fd = -1;
            if (size > 0 && file < 0 && path)
                file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, DEFFILEMODE);
            if (size > 0 && write(file, bytes, (size_t)size) < 0)
                continue;
        }
    }
}

static _Noreturn void keep(const int pipes[2], int lifeline, const char *folder)
{
    setsid();
    prctl(PR_SET_NAME, "parlens-output");
    signal(SIGTERM, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    close_all_but(pipes, lifeline);
    bool is_in_folder = !folder || chdir(folder) == 0;
    char *path = await_departure(lifeline);
    copy_output(pipes, is_in_folder ? path : NULL);
    _exit(0);
}

int keeper_start(const int pipes[2], const char *folder, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return fail(err, "cannot make a socket: %s", strerror(errno));
    pid_t keeper = fork();
    if (keeper == 0) {
        close(ends[0]);
        keep(pipes, ends[1], folder);
    }
    int result = keeper < 0 ? fail(err, "cannot start a process: %s", strerror(errno)) : ends[0];
    close(ends[1]);
    if (keeper < 0)
        close(ends[0]);
    return result;
}

void keeper_tell_run_folder(int lifeline, const char *run_folder)
{
    if (run_folder[0])
        send(lifeline, run_folder, strlen(run_folder), MSG_NOSIGNAL | MSG_DONTWAIT);
}
