/* Things that a program may do to what the probe relies on: fault handlers, descriptors and error handlers.
 */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

#include "scenario.h"

enum {
    FAILING_STATUS = 3,
    FIRST_HIGH_DESCRIPTOR = 500,
    DESCRIPTOR_LIMIT = 1024
};

static sigjmp_buf recovery;

static void recover(int number)
{
    siglongjmp(recovery, number); // NOLINT(bugprone-signal-handler,cert-sig30-c): the habit under test
}

static void *touch_nothing(void *nothing)
{
    if (!sigsetjmp(recovery, true))
        *(volatile int *)nothing = 1;
    return NULL;
}

/* In MPICH, a communicator whose handler was never chosen follows MPI_COMM_WORLD's. */
static void err_on_unchosen_handler(void)
{
    MPI_Comm strict;
    MPI_Comm unchosen;
    MPI_Comm_dup(MPI_COMM_WORLD, &strict);
    MPI_Comm_dup(MPI_COMM_WORLD, &unchosen);
    MPI_Comm_set_errhandler(strict, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm comm = chosen("strict-handler") && rank == 1 ? strict : unchosen;
    int code = MPI_Send(&rank, 1, MPI_INT, ranks, TAG, comm); /* HERE: strict-handler */
    REQUIRE(code != MPI_SUCCESS);
    MPI_Comm_free(&unchosen);
    MPI_Comm_free(&strict);
}

int main(int argc, char **argv)
{
    read_choice(argc, argv);
    if (chosen("recovers"))
        signal(SIGSEGV, recover);
    start(argc, argv);
    if (chosen("recovers")) {
        pthread_t thread;
        pthread_create(&thread, NULL, touch_nothing, NULL);
        pthread_join(thread, NULL);
    }
    if (chosen("unchosen-handler") || chosen("strict-handler"))
        err_on_unchosen_handler();
    if (chosen("closes-descriptors") && rank == 0) {
        for (int descriptor = FIRST_HIGH_DESCRIPTOR; descriptor < DESCRIPTOR_LIMIT; descriptor++)
            close(descriptor);
        sleep(1);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (chosen("closes-descriptors") && rank == 1)
        raise(SIGKILL);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return chosen("recovers") ? FAILING_STATUS : 0;
}
