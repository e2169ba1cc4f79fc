#include "agent/tasks.h"

#include <linux/futex.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/proc.h"

/* Thousands of turns of an MPI library's progress loop. */
enum {
    ENOUGH_RUN_NS = NANOSECONDS_PER_MILLISECOND
};
enum {
    LINE_SIZE = 256,
    PATH_SIZE = 64,
    DECIMAL = 10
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

/* In a futex wait with no time limit, which only its own process can end: a private one, or a pthread_join.
 */
static bool sleeps_until_woken(pid_t pid, pid_t thread_id)
{
    char line[LINE_SIZE];
    if (proc_read(thread_id, "syscall", line, sizeof line) <= 0)
        return false;
    uint64_t words[CALL_WORDS];
    char *rest = line;
    for (size_t i = 0; i < CALL_WORDS; i++)
        words[i] = strtoull(rest, &rest, 0);
    int command = (int)words[FUTEX_OPERATION] & FUTEX_CMD_MASK;
    if (words[CALL_NUMBER] != SYS_futex || (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) ||
        words[FUTEX_TIMEOUT] != 0)
        return false;
    return (words[FUTEX_OPERATION] & FUTEX_PRIVATE_FLAG) || has_thread(pid, words[FUTEX_EXPECTED]);
}

static enum task_state compare(const struct task_sample *before, const struct task_sample *now)
{
    if (before->sleeps_until_woken && now->sleeps_until_woken && before->run_ns == now->run_ns)
        return TASK_PARKED;
    bool slept = before->scheduler_state == 'S' && now->scheduler_state == 'S';
    bool is_free = now->scheduler_state == 'R' || now->scheduler_state == 'S';
    return slept || (is_free && now->run_ns - now->first_run_ns >= ENOUGH_RUN_NS) ? TASK_HAD_TIME
                                                                                  : TASK_HELD_UP;
}

static void sample_thread(pid_t id, void *context)
{
    struct collection *collection = context;
    struct proc_stat stat;
    char times[LINE_SIZE] = "";
    if (!proc_stat(id, &stat) || stat.state == 'Z')
        return;
    proc_read(id, "schedstat", times, sizeof times);
    struct task_sample sample = {
        .id = id, .scheduler_state = stat.state, .run_ns = strtoull(times, NULL, DECIMAL)};
    sample.sleeps_until_woken = stat.state == 'S' && sleeps_until_woken(collection->pid, id);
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
