/* A program that counts its messages through the profiling interface. */
#include "scenario.h"

static int counted;

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    counted++;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    counted++;
    return PMPI_Recv(buf, count, datatype, source, tag, comm, status);
}

int main(int argc, char **argv)
{
    MPI_Request request;
    MPI_Status status;
    int value;
    start(argc, argv);
    /* One end of each message is wrapped, and the other is not. */
    if (rank == 0) {
        MPI_Send(&rank, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD);
        MPI_Isend(&rank, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, &status);
    } else {
        MPI_Irecv(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, &status);
        MPI_Recv(&value, 1, MPI_INT, 0, tag_unless("tag"), MPI_COMM_WORLD, &status); /* CALLER: tag */
    }
    REQUIRE(counted == 1);
    return MPI_Finalize();
}
