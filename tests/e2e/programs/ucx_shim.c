/* Preloaded on test hosts, for MPICH 4.0 over UCX's TCP. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <stddef.h>
#include <unistd.h>

enum {
    EAGER_POLLS = 64,
    NAP_MICROSECONDS = 200
};

/* MPI_Finalize would at times wait for ever for the answer of a peer that has stopped listening. */
void *ucp_disconnect_nb(void *endpoint)
{
    (void)endpoint;
    return NULL;
}

/* A rank that waits leaves the processor to the other hosts. */
unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*progress)(void *);
    static int idle_polls;
    if (!progress)
        progress = (unsigned (*)(void *))dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = progress(worker);
    if (events)
        idle_polls = 0;
    else if (idle_polls < EAGER_POLLS)
        idle_polls++;
    else
        usleep(NAP_MICROSECONDS);
    return events;
}
