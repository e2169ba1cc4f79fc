#include "agent/life.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/proc.h"

/* Linux 6.15 keeps the status of a process that another has reaped. This is its struct pidfd_info. */
enum {
    PIDFD_ID_COUNT = 11,
    PIDFD_ASK_EXIT = 1 << 3
};
struct pidfd_answer {
    uint64_t mask;
    uint64_t cgroup;
    uint32_t ids[PIDFD_ID_COUNT];
    int32_t wait_status;
};
#define PIDFD_ASK _IOWR(0xFF, 11, struct pidfd_answer)

bool life_watch(struct life *life, pid_t pid, uint64_t pid_namespace, const char *pipe_path)
{
    struct proc_stat process = {0};
    *life = (struct life){.pid = proc_own_pid_namespace() == pid_namespace ? pid : 0, .pidfd = -1};
    if (life->pid && proc_stat(pid, &process))
        life->pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
    life->start_time = process.start_time;
    life->pipe = open(pipe_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    char unused = 0;
    return life->pipe >= 0 && read(life->pipe, &unused, 1) != 0;
}

void life_close_pipe(struct life *life)
{
    if (life->pipe >= 0)
        close(life->pipe);
    life->pipe = -1;
}

void life_forget(struct life *life)
{
    life_close_pipe(life);
    if (life->pidfd >= 0)
        close(life->pidfd);
    life->pidfd = -1;
}

bool life_is_ending(const struct life *life)
{
    struct proc_stat process;
    return !life->pid || !proc_stat(life->pid, &process) || process.start_time != life->start_time ||
           process.is_exiting;
}

bool life_is_doomed(const struct life *life)
{
    struct proc_stat process;
    return (life->pid && proc_stat(life->pid, &process) && process.is_doomed) || life_is_ending(life);
}

bool life_is_over(const struct life *life, int *wait_status)
{
    struct proc_stat process;
    *wait_status = UNKNOWN_STATUS;
    if (life->pid && proc_stat(life->pid, &process) && process.start_time == life->start_time) {
        *wait_status = process.exit_status;
        return process.state == 'Z';
    }
    struct pidfd_answer answer = {.mask = PIDFD_ASK_EXIT};
    if (life->pidfd >= 0 && ioctl(life->pidfd, PIDFD_ASK, &answer) == 0 && (answer.mask & PIDFD_ASK_EXIT))
        *wait_status = answer.wait_status;
    return true;
}
