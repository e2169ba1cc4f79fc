/* The root waits for ever to broadcast a long message, which the others have passed over as empty. */
#include "scenario.h"

enum {
    LONG_COUNT = 100 * 1000
};

int main(int argc, char **argv)
{
    static int values[LONG_COUNT];
    start(argc, argv);
    MPI_Bcast(values, rank == 0 ? LONG_COUNT : 0, MPI_INT, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
}
