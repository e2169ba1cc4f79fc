/* More tags than the probe's tables hold, in requests that are moved, freed, or finished by another thread.
 */
#include <pthread.h>

#include "scenario.h"

enum {
    MESSAGES = 6000
};

static MPI_Request requests[2 * MESSAGES];
static MPI_Status statuses[2 * MESSAGES];
static int received[MESSAGES];

static void *start_transfers(void *unused)
{
    for (int tag = 0; tag < MESSAGES; tag++) {
        MPI_Request request;
        MPI_Irecv(&received[tag], 1, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &request);
        requests[tag] = request;
        if (rank == 0 && tag == TAG && chosen("one-missing"))
            request = MPI_REQUEST_NULL;
        else
            MPI_Isend(&rank, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &request);
        requests[MESSAGES + tag] = request;
    }
    return unused;
}

/* The second message is synchronous, so the freed receive has taken the first once it returns. */
static void free_a_receive(void)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Irecv(&received[0], 1, MPI_INT, 1, TAG, MPI_COMM_WORLD, &request);
        MPI_Request_free(&request);
        MPI_Recv(&received[1], 1, MPI_INT, 1, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        MPI_Send(&rank, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD);
        MPI_Ssend(&rank, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    int provided;
    pthread_t starter;
    read_choice(argc, argv);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    find_rank();
    free_a_receive();
    pthread_create(&starter, NULL, start_transfers, NULL);
    pthread_join(starter, NULL);
    MPI_Waitall(2 * MESSAGES, requests, statuses); /* HERE: one-missing */
    REQUIRE(received[MESSAGES - 1] == 1 - rank);
    MPI_Finalize();
    return 0;
}
