/* Two ranks use the large-count calls of MPI 4, whose messages match those of the ordinary calls. */
#include "scenario.h"

int main(int argc, char **argv)
{
    MPI_Request request;
    MPI_Status status;
    int value = 1;
    start(argc, argv);
    if (rank == 0) {
        MPI_Send_c(&value, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD); /* NEAR: tag */
        MPI_Isend_c(&value, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, &status);
    } else {
        MPI_Recv_c(&value, 1, MPI_INT, 0, tag_unless("tag"), MPI_COMM_WORLD, &status); /* HERE: tag */
        MPI_Recv(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, &status);
    }
    MPI_Bcast_c(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Op operation = rank == 1 && chosen("operation") ? MPI_MAX : MPI_SUM;
    MPI_Allreduce_c(MPI_IN_PLACE, &value, 1, MPI_INT, operation, MPI_COMM_WORLD); /* HERE: operation */
    return MPI_Finalize();
}
