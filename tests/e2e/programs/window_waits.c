/* Two ranks wait for each other's epochs and locks: for a while, or with a fault for ever. */
#include "scenario.h"

enum {
    CELLS = 4
};

static MPI_Win window;
static MPI_Group partner;
static int other;

static void linger_if_slow(void)
{
    if (rank == 1 && chosen("slow"))
        sleep(LONG_SECONDS);
}

static void exchange(void)
{
    linger_if_slow();
    if (!chosen("no-post"))
        MPI_Win_post(partner, 0, window);
    if (rank == 0 || !chosen("no-start")) {
        MPI_Win_start(partner, 0, window);
        MPI_Put(&rank, 1, MPI_INT, other, 0, 1, MPI_INT, window);
        MPI_Win_complete(window);
    }
    MPI_Win_wait(window); /* HERE: no-start */
    MPI_Barrier(MPI_COMM_WORLD);
}

/* The flush makes sure that the lock is really held. */
static void take_lock(int target)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
    MPI_Put(&rank, 1, MPI_INT, target, 1, 1, MPI_INT, window);
    MPI_Win_flush(target, window);
}

static void swap_locks(void)
{
    take_lock(rank);
    MPI_Barrier(MPI_COMM_WORLD);
    linger_if_slow();
    if (!chosen("locks"))
        MPI_Win_unlock(rank, window);
    take_lock(other);
    MPI_Win_unlock(other, window);
}

int main(int argc, char **argv)
{
    MPI_Group world;
    int *cells = NULL;
    start(argc, argv);
    other = 1 - rank;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &other, &partner);
    MPI_Win_allocate(CELLS * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &window);
    exchange();
    swap_locks();
    MPI_Win_free(&window);
    MPI_Group_free(&partner);
    MPI_Group_free(&world);
    return MPI_Finalize();
}
