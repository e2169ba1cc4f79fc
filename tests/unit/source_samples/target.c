/* A process to take stacks of. Its argument says what to do; it prints the id of the thread to look at. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "target.h"

#define SEPARATE __attribute__((noinline))

enum {
    NS_PER_SECOND = 1000 * 1000 * 1000,
    SLEEP_NS = NS_PER_SECOND / 4,
    SIGNAL_COUNT = 200 * 1000
};

static volatile int work;
static volatile sig_atomic_t signals_seen;

static void announce(void)
{
    printf("%ld\n", syscall(SYS_gettid));
    fflush(stdout);
}

static int wait_for_end_of_input(void)
{
    char byte = 0;
    return (int)read(STDIN_FILENO, &byte, 1);
}

SEPARATE void inner(void)
{
    announce();
    work = wait_for_end_of_input(); /* @inner */
}

SEPARATE void *outer(void *unused)
{
    inner(); /* @outer */
    work++;
    return unused;
}

static void wait_in_handler(int signal_number)
{
    outer(NULL);
    _exit(signal_number);
}

/* The store is the first instruction, so an address one too low falls outside the function. */
SEPARATE void fault(volatile int *nowhere)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the fault is wanted
    *nowhere = 1; /* @fault */
}

static void count_signal(int signal_number)
{
    (void)signal_number;
    signals_seen++;
}

/* Under a tracer every signal makes a stop, so some of the sampler's stops are for one of these. */
static int count_own_signals(void)
{
    signal(SIGUSR1, count_signal);
    announce();
    for (int i = 0; i < SIGNAL_COUNT; i++)
        raise(SIGUSR1);
    return signals_seen == SIGNAL_COUNT ? TARGET_SUCCESS : 1;
}

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (long long)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static int sleep_once(void)
{
    announce();
    long long start_ns = now_ns();
    struct timespec duration = {.tv_nsec = SLEEP_NS};
    int result = nanosleep(&duration, NULL);
    return result == 0 && now_ns() - start_ns >= SLEEP_NS ? TARGET_SUCCESS : 1;
}

/* The parent of a vfork() is in state D until the child ends. */
static void wait_uninterruptibly(void)
{
    announce();
    if (vfork() == 0)                   // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        _exit(wait_for_end_of_input()); // NOLINT(clang-analyzer-unix.Vfork)
}

int main(int argc, char **argv)
{
    const char *task = argc > 1 ? argv[1] : "";
    if (strcmp(task, "sleep") == 0)
        return sleep_once();
    if (strcmp(task, "signals") == 0)
        return count_own_signals();
    if (strcmp(task, "wait") == 0) {
        outer(NULL); /* @main */
    } else if (strcmp(task, "thread") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, outer, NULL);
        pthread_join(thread, NULL);
    } else if (strcmp(task, "fault") == 0) {
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = wait_in_handler}, NULL);
        static volatile int *volatile nowhere;
        fault(nowhere);
    } else if (strcmp(task, "uninterruptible") == 0) {
        wait_uninterruptibly();
    }
    return TARGET_SUCCESS;
}
