#include "agent/tasks.h"

#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/proc.h"
#include "gate/summons.h"

/* Thousands of turns of an MPI library's progress loop. */
enum {
    ENOUGH_RUN_NS = NANOSECONDS_PER_MILLISECOND
};
enum {
    LINE_SIZE = 256,
    PATH_SIZE = 64,
    STATUS_SIZE = 8192,
    DECIMAL = 10,
    HEXADECIMAL = 16
};
enum {
    CALL_NUMBER,
    FUTEX_ADDRESS,
    FUTEX_OPERATION,
    FUTEX_EXPECTED,
    FUTEX_TIMEOUT,
    CALL_WORDS
};

struct collection {
    pid_t pid;
    const struct task_sample *previous;
    struct task_sample *samples;
};

static bool has_thread(pid_t pid, uint64_t thread_id)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "/proc/%d/task/%u", pid, (unsigned)thread_id);
    return access(path, F_OK) == 0;
}

/* A handler for a signal that needs no sender may post the semaphore on which a thread sleeps. */
static bool handles_own_timers(pid_t pid)
{
    static const char FIELD[] = "\nSigCgt:";
    char status[STATUS_SIZE];
    const char *field = proc_read(pid, "status", status, sizeof status) > 0 ? strstr(status, FIELD) : NULL;
    uint64_t caught = field ? strtoull(field + strlen(FIELD), NULL, HEXADECIMAL) : UINT64_MAX;
    uint64_t timers = UINT64_MAX << (SIGRTMIN - 1);
    const int signals[] = {SIGALRM, SIGVTALRM, SIGPROF, SIGIO, SIGCHLD};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        timers |= UINT64_C(1) << (signals[i] - 1);
    return caught & timers;
}

/* TASK_PARKED for a futex wait with no time limit that only its own process can end: a private one, or a
 * join. */
static enum task_state kind_of_sleep(pid_t pid, pid_t thread_id)
{
    static const uint64_t INPUT_WAITS[] = {SYS_epoll_wait, SYS_epoll_pwait, SYS_poll, SYS_ppoll};
    char line[LINE_SIZE];
    if (proc_read(thread_id, "syscall", line, sizeof line) <= 0)
        return TASK_HAD_TIME;
    uint64_t words[CALL_WORDS];
    char *rest = line;
    for (size_t i = 0; i < CALL_WORDS; i++)
        words[i] = strtoull(rest, &rest, 0);
    for (size_t i = 0; i < COUNT_OF(INPUT_WAITS); i++) {
        if (words[CALL_NUMBER] == INPUT_WAITS[i])
            return TASK_AWAITS_INPUT;
    }
    int command = (int)words[FUTEX_OPERATION] & FUTEX_CMD_MASK;
    if (words[CALL_NUMBER] != SYS_futex || (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) ||
        words[FUTEX_TIMEOUT] != 0)
        return TASK_HAD_TIME;
    bool is_parked = words[FUTEX_OPERATION] & FUTEX_PRIVATE_FLAG ? !handles_own_timers(pid)
                                                                 : has_thread(pid, words[FUTEX_EXPECTED]);
    return is_parked ? TASK_PARKED : TASK_HAD_TIME;
}

static enum task_state compare(const struct task_sample *before, const struct task_sample *now)
{
    if (before->sleep == now->sleep &&
        (now->sleep == TASK_AWAITS_INPUT || (now->sleep == TASK_PARKED && before->run_ns == now->run_ns)))
        return now->sleep;
    bool slept = before->scheduler_state == 'S' && now->scheduler_state == 'S';
    bool is_free = now->scheduler_state == 'R' || now->scheduler_state == 'S';
    return slept || (is_free && now->run_ns - now->first_run_ns >= ENOUGH_RUN_NS) ? TASK_HAD_TIME
                                                                                  : TASK_HELD_UP;
}

/* The debugger's thread never calls MPI, so it must not stand in the way of a proof. */
static bool is_guest_thread(pid_t id)
{
    char name[LINE_SIZE];
    return proc_read(id, "comm", name, sizeof name) > 0 && strcmp(name, GUEST_THREAD_NAME "\n") == 0;
}

static void sample_thread(pid_t id, void *context)
{
    struct collection *collection = context;
    struct proc_stat stat;
    char times[LINE_SIZE] = "";
    if (!proc_stat(id, &stat) || stat.state == 'Z' || is_guest_thread(id))
        return;
    proc_read(id, "schedstat", times, sizeof times);
    struct task_sample sample = {
        .id = id, .scheduler_state = stat.state, .run_ns = strtoull(times, NULL, DECIMAL)};
    sample.sleep = stat.state == 'S' ? kind_of_sleep(collection->pid, id) : TASK_HAD_TIME;
    sample.first_run_ns = sample.run_ns;
    FOR_EACH (before, collection->previous) {
        if (before->id == id) {
            sample.first_run_ns = before->first_run_ns;
            sample.state = compare(before, &sample);
        }
    }
    arrput(collection->samples, sample);
}

void tasks_collect(struct task_sample **samples, pid_t pid)
{
    char folder[PATH_SIZE];
    snprintf(folder, sizeof folder, "/proc/%d/task", pid);
    struct collection collection = {pid, *samples, NULL};
    proc_list(folder, sample_thread, &collection);
    arrfree(*samples);
    *samples = collection.samples;
}
