/* One rank talks to itself for long, then with the wrong type, and then waits for a message that never comes.
 */
#include "scenario.h"

enum {
    ROUNDS = 700 * 1000
};

static void exchange(MPI_Datatype sent_as)
{
    static _Alignas(int) char out[sizeof(int)];
    static _Alignas(int) char in[sizeof(int)];
    MPI_Request requests[2];
    MPI_Irecv(in, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 1, sent_as, 0, TAG, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    for (int round = 0; round < ROUNDS; round++)
        exchange(MPI_INT);
    exchange(MPI_FLOAT);
    MPI_Recv(NULL, 0, MPI_INT, 0, UNUSED_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
