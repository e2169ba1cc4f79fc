/* Two ranks put values into each other's window under each kind of synchronisation. */
#include "scenario.h"

#include <stddef.h>

static _Alignas(max_align_t) int cells[4];
static MPI_Win window;

static void with_fences(void)
{
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
    stray_if("fence");
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window); /* WAITS: fence */
    REQUIRE(cells[0] == 1 - rank);
}

/* These calls are not collective, so the ranks may differ in them. */
static void with_epochs_and_locks(void)
{
    MPI_Group world;
    MPI_Group other;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_excl(world, 1, &rank, &other);
    if (rank == 0) {
        MPI_Win_post(other, 0, window);
        MPI_Win_wait(window);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
        MPI_Put(&rank, 1, MPI_INT, 1, 2, 1, MPI_INT, window);
        MPI_Win_unlock(1, window);
    } else {
        MPI_Win_start(other, 0, window);
        MPI_Put(&rank, 1, MPI_INT, 0, 1, 1, MPI_INT, window);
        MPI_Win_complete(window);
    }
    MPI_Group_free(&other);
    MPI_Group_free(&world);
}

int main(int argc, char **argv)
{
    int unit = sizeof cells[0];
    start(argc, argv);
    stray_if("create");
    MPI_Win_create(cells, sizeof cells, unit, MPI_INFO_NULL, MPI_COMM_WORLD, &window); /* WAITS: create */
    with_fences();
    with_epochs_and_locks();
    stray_if("free");
    MPI_Win_free(&window); /* WAITS: free */
    return MPI_Finalize();
}
