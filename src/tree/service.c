#include "tree/service.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/containers.h"

static void *serve(void *argument)
{
    struct service *service = argument;
    zmq_pollitem_t *sockets = NULL;
    for (bool is_last = false; !is_last;) {
        eventfd_t rings = 0;
        eventfd_read(service->bell, &rings);
        ARRAY_CLEAR(sockets);
        arrput(sockets, ((zmq_pollitem_t){.fd = service->bell, .events = ZMQ_POLLIN}));
        service_lock(service);
        is_last = service->must_stop;
        long rest_ms = service->turn(service->vertex, &sockets);
        service_unlock(service);
        zmq_poll(sockets, (int)arrlen(sockets), is_last ? 0 : rest_ms);
    }
    arrfree(sockets);
    return NULL;
}

void service_prepare(struct service *service, service_turn *turn, void *vertex)
{
    *service = (struct service){.lock = PTHREAD_MUTEX_INITIALIZER,
                                .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                .owners_bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                .turn = turn,
                                .vertex = vertex};
}

int service_start(struct service *service, struct error *err)
{
    /* Signals are the owner's affair. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int problem = service->bell < 0 || service->owners_bell < 0
                      ? EMFILE
                      : pthread_create(&service->thread, NULL, serve, service);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    service->is_running = !problem;
    return problem ? fail(err, "cannot start the thread that serves other nodes: %s", strerror(problem)) : 0;
}

void service_stop(struct service *service)
{
    service_lock(service);
    service->must_stop = true;
    service_unlock(service);
    service_wake(service);
    if (service->is_running)
        pthread_join(service->thread, NULL);
    close(service->bell);
    close(service->owners_bell);
}

void service_lock(struct service *service)
{
    pthread_mutex_lock(&service->lock);
}

void service_unlock(struct service *service)
{
    pthread_mutex_unlock(&service->lock);
}

void service_wake(struct service *service)
{
    eventfd_write(service->bell, 1);
}

void service_ring_owner(struct service *service)
{
    eventfd_write(service->owners_bell, 1);
}

void service_silence_owners_bell(struct service *service)
{
    eventfd_t rings = 0;
    eventfd_read(service->owners_bell, &rings);
}

void service_watch(zmq_pollitem_t **sockets, void *socket)
{
    if (socket)
        arrput(*sockets, ((zmq_pollitem_t){.socket = socket, .events = ZMQ_POLLIN}));
}
