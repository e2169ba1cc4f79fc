/* Under MPI_ERRORS_RETURN, rank 1 makes calls that fail, and carries on. A failed send sends nothing. */
#include "scenario.h"

static int value;

static void fail_and_carry_on(void)
{
    MPI_File file;
    int result = MPI_Send(&value, 1, MPI_INT, ranks, TAG, MPI_COMM_WORLD); /* HERE: fatal */
    REQUIRE(result != MPI_SUCCESS);
    REQUIRE(MPI_Send(&value, -1, MPI_INT, 0, TAG, MPI_COMM_WORLD) != MPI_SUCCESS);
    REQUIRE(MPI_Recv(&value, -1, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    /* After a collective has failed on one rank, no hang on its communicator can be proven. */
    if (!chosen("no-retry"))
        REQUIRE(MPI_Bcast(&value, 1, MPI_INT, ranks, MPI_COMM_WORLD) != MPI_SUCCESS);
    REQUIRE(MPI_Barrier(MPI_COMM_NULL) != MPI_SUCCESS);
    REQUIRE(MPI_File_open(MPI_COMM_SELF, "missing", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) != MPI_SUCCESS);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (!chosen("fatal")) {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    }
    if (rank == 1)
        fail_and_carry_on();
    if (rank == 1 && !chosen("no-retry"))
        MPI_Send(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: no-retry */
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
