/* A reduction that is given one buffer twice, and perhaps too large a count. */
#include <mpi.h>
#include <string.h>

enum {
    LENGTH = 2,
    TOO_MANY = 4
};

static int values[LENGTH];

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int count = strcmp(argv[1], "overrun") == 0 ? TOO_MANY : LENGTH;
    MPI_Allreduce(values, values, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
