/* How a guest comes into a process and leaves it, so that the program does not notice: its thread takes no
 * signals, and no child inherits its descriptors or its pause. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "debug/guest/describe.h"
#include "debug/guest/guest.h"
#include "gate/summons.h"

#ifndef GUEST_THREAD_NAME
#define GUEST_THREAD_NAME "parlens-guest"
#endif

enum {
    FIRST_ORDERS_SECONDS = 30
};

__attribute__((visibility("default"))) guest_entry parlens_guest_enter;

/* For the list, and for closing descriptors. It comes before a guest's own lock. */
static pthread_mutex_t guests_lock = PTHREAD_MUTEX_INITIALIZER;
static struct guest *guests;

static void close_descriptors(struct guest *guest)
{
    if (guest->socket >= 0)
        close(guest->socket);
    if (guest->outbox.bell >= 0)
        close(guest->outbox.bell);
    guest->socket = -1;
    guest->outbox.bell = -1;
}

static void before_fork(void)
{
    pthread_mutex_lock(&guests_lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&guests_lock);
}

static void after_fork_in_child(void)
{
    for (struct guest *guest = guests; guest; guest = guest->next) {
        /* The gate of one that is gone may have been freed. */
        if (!guest->is_gone && !guest->is_forked) {
            guest->gate->is_armed = false;
            guest->gate->is_paused = false;
            guest->gate->catches_failures = false;
        }
        guest->is_forked = true;
        close_descriptors(guest);
    }
    pthread_mutex_unlock(&guests_lock);
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* By way of a descriptor, since the folder's path may be too long for a socket's address. */
static int connect_to_agent(const char *ring_folder)
{
    int folder = open(ring_folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" GUEST_SOCKET_NAME, folder);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0) {
        struct timeval patience = {.tv_sec = FIRST_ORDERS_SECONDS};
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
        if (TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, sizeof address)) < 0) {
            close(fd);
            fd = -1;
        }
    }
    close(folder);
    return fd;
}

static struct guest *guest_create(struct gate *gate, int socket, uint32_t process)
{
    struct guest *guest = NEW(struct guest);
    guest->gate = gate;
    guest->socket = socket;
    guest->rules = rule_set_create(gate, NULL, NULL, NULL);
    guest->keeps.returning = allocate(gate->kind_count, sizeof *guest->keeps.returning);
    guest->passed_stops = json_array();
    guest->outbox.bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pthread_mutex_init(&guest->lock, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&guest->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    outbox_tell(&guest->outbox,
                json_pack("{s{sisisisIss}}", "hello", "rank", gate->rank, "ranks", gate->ranks, "pid",
                          getpid(), "process", (json_int_t)process, "model", model_name(gate->model)));

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&guests_lock);
    guest->next = guests;
    guests = guest;
    pthread_mutex_unlock(&guests_lock);
    return guest;
}

static void depart(struct guest *guest)
{
    pthread_mutex_lock(&guests_lock);
    pthread_mutex_lock(&guest->lock);
    close_descriptors(guest);
    arrfree(guest->outbox.lines);
    guest->is_gone = true;
    pthread_cond_broadcast(&guest->changed);
    pthread_mutex_unlock(&guest->lock);
    pthread_mutex_unlock(&guests_lock);
}

static void *run_guest(void *context)
{
    struct guest *guest = context;
    pthread_setname_np(pthread_self(), GUEST_THREAD_NAME);
    guest_serve(guest);
    guest_stand_down(guest);
    depart(guest);
    return NULL;
}

static bool start_thread(struct guest *guest)
{
    sigset_t all;
    sigset_t programs;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &programs);
    pthread_t thread;
    bool has_started = pthread_create(&thread, NULL, run_guest, guest) == 0;
    pthread_sigmask(SIG_SETMASK, &programs, NULL);
    if (has_started)
        pthread_detach(thread);
    return has_started;
}

static bool await_orders(struct guest *guest)
{
    uint64_t deadline = clock_milliseconds() + (uint64_t)FIRST_ORDERS_SECONDS * MILLISECONDS_PER_SECOND;
    pthread_mutex_lock(&guest->lock);
    while (!guest->has_orders && !guest->is_gone) {
        if (clock_milliseconds() > deadline)
            shutdown(guest->socket, SHUT_RDWR);
        guest_wait(guest, USUAL_WAIT_MS);
    }
    bool has_orders = guest->has_orders;
    pthread_mutex_unlock(&guest->lock);
    return has_orders;
}

static bool enter(struct gate *gate, const char *ring_folder, uint32_t process)
{
    int socket = connect_to_agent(ring_folder);
    if (socket < 0)
        return false;
    struct guest *guest = guest_create(gate, socket, process);
    if (guest->outbox.bell < 0 || !start_thread(guest))
        depart(guest);
    return await_orders(guest);
}

bool parlens_guest_enter(struct gate *gate, const char *ring_folder, uint32_t process)
{
    int programs_errno = errno;
    bool has_entered = enter(gate, ring_folder, process);
    errno = programs_errno;
    return has_entered;
}
