/*
 * A job to attach to. All ranks stay in place until a file named "release" appears, and then finish. The
 * argument chooses what rank 1 does meanwhile; without one, it waits in MPI like the others.
 */
#include "scenario.h"

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/syscall.h>

enum {
    STRAY = 1,
    WATCH_US = 10 * 1000,
    DEPTH = 300
};

static volatile int is_released;
static volatile double sum;
static int gate[2];

static void *watch_for_release(void *unused)
{
    while (access("release", F_OK) != 0)
        usleep(WATCH_US); /* HERE: watcher */
    is_released = 1;
    close(gate[1]);
    return unused;
}

static void announce(void)
{
    printf("rank %d is %d\n", rank, getpid());
    fflush(stdout);
}

static void *read_input(void *unused)
{
    char byte;
    REQUIRE(read(gate[0], &byte, 1) == 0); /* HERE: reading */
    return unused;
}

static void compute(void)
{
    while (!is_released) {
        sum += 1;
        sum /= 2;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the depth of a recursion is the subject
static void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        read_input(NULL);
}

/* A stop makes epoll_wait() fail, unless the tracer mends that. */
static void await_event(void)
{
    struct epoll_event event = {.events = EPOLLIN};
    int events = epoll_create1(0);
    epoll_ctl(events, EPOLL_CTL_ADD, gate[0], &event);
    REQUIRE(epoll_wait(events, &event, 1, -1) == 1);
}

/* The parent of a vfork() is in an uninterruptible wait until the child ends. */
static void block_in_kernel(void)
{
    if (vfork() == 0) {          // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        watch_for_release(NULL); // NOLINT(clang-analyzer-unix.Vfork)
        _exit(0);
    }
}

static void join_reader(void)
{
    pthread_t reader;
    pthread_create(&reader, NULL, read_input, NULL);
    pthread_join(reader, NULL);
}

static void share_out_work(void)
{
#ifdef _OPENMP
#pragma omp parallel num_threads(3)
#endif
    if (syscall(SYS_gettid) != getpid())
        read_input(NULL);
}

/* A generalized request lets every rank wait in MPI, with no rank to wait for. */
static int describe_request(void *unused, MPI_Status *status)
{
    (void)unused;
    return MPI_Status_set_cancelled(status, 0);
}

static int free_request(void *unused)
{
    (void)unused;
    return MPI_SUCCESS;
}

static int cancel_request(void *unused, int is_complete)
{
    (void)unused, (void)is_complete;
    return MPI_SUCCESS;
}

static void *complete_on_release(void *request)
{
    MPI_Request handle = *(MPI_Request *)request;
    watch_for_release(NULL);
    MPI_Grequest_complete(handle);
    return NULL;
}

static void wait_for_release(MPI_Request *request)
{
    MPI_Wait(request, MPI_STATUS_IGNORE); /* HERE: waiting */
}

static void stray(MPI_Request *request)
{
    if (chosen("read"))
        read_input(NULL);
    else if (chosen("compute"))
        compute();
    else if (chosen("epoll"))
        await_event();
    else if (chosen("kernel"))
        block_in_kernel();
    else if (chosen("thread"))
        join_reader();
    else if (chosen("openmp"))
        share_out_work();
    else if (chosen("detour"))
        wait_for_release(request); /* HERE: detour */
}

int main(int argc, char **argv)
{
    int level;
    read_choice(argc, argv);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    find_rank();
    REQUIRE(pipe(gate) == 0);
    MPI_Request request;
    MPI_Grequest_start(describe_request, free_request, cancel_request, NULL, &request);
    MPI_Request copy = request;
    pthread_t watcher;
    pthread_create(&watcher, NULL, complete_on_release, &copy);
    announce();
    if (chosen("all-compute"))
        compute();
    else if (chosen("all-descend"))
        descend(DEPTH * (rank + 1));
    else if (rank == STRAY)
        stray(&request);
    wait_for_release(&request); /* HERE: usual */
    pthread_join(watcher, NULL);
    int total;
    MPI_Allreduce(&rank, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    REQUIRE(total == ranks * (ranks - 1) / 2);
    MPI_Finalize();
    if (rank == 0)
        puts("done");
    return 0;
}
