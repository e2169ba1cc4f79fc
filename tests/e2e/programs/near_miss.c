/* Rank 0 sends to rank 1, whose receive may be almost right. Then all ranks reduce. */
#include "scenario.h"

int main(int argc, char **argv)
{
    MPI_Comm halo;
    MPI_Status status;
    int value = 1;
    int sum;
    start(argc, argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &halo); /* NEAR: communicator */
    if (rank == 0)
        MPI_Send(&value, 1, MPI_INT, 1, TAG, halo); /* NEAR: tag source communicator */
    if (rank == 1) {
        int source = chosen("source") ? 2 : 0;
        int tag = tag_unless("tag");
        MPI_Comm comm = chosen("communicator") ? MPI_COMM_WORLD : halo;
        MPI_Recv(&value, 1, MPI_INT, source, tag, comm, &status); /* HERE: tag source communicator */
    }
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, halo); /* VICTIM: tag communicator; WAITS: source */
    MPI_Comm_free(&halo);
    return MPI_Finalize();
}
