/* One slip that loses the requests of several lines, beside two slips in two functions. */
#include "scenario.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the faults are deliberate

enum {
    ROUNDS = 3,
    FACES = 4
};

static void exchange(void)
{
    static int cells[FACES];
    MPI_Comm world = MPI_COMM_WORLD;
    int other = 1 - rank;
    MPI_Request list[FACES];
    size_t step = chosen("one-variable") ? 0 : 1;
    MPI_Issend(&cells[0], 1, MPI_INT, other, TAG, world, &list[0]);       /* HERE: no-wait one-variable */
    MPI_Issend(&cells[1], 1, MPI_INT, other, TAG, world, &list[step]);    /* HERE: no-wait one-variable */
    MPI_Irecv(&cells[2], 1, MPI_INT, other, TAG, world, &list[2 * step]); /* HERE: no-wait one-variable */
    MPI_Irecv(&cells[3], 1, MPI_INT, other, TAG, world, &list[3 * step]); /* HERE: no-wait */
    if (!chosen("no-wait") && !chosen("two-slips"))
        MPI_Waitall(step ? FACES : 1, list, MPI_STATUSES_IGNORE);
    MPI_Barrier(world);
}

static void synchronise(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    if (!chosen("two-slips"))
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    for (int round = 0; round < ROUNDS; round++)
        exchange();
    synchronise();
    MPI_Finalize();
    return 0;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
