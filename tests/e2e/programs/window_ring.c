/* Each rank writes to its right neighbour, and so must expose its window to its left one. */
#include "scenario.h"

static MPI_Group group_of(int member)
{
    MPI_Group world;
    MPI_Group group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &member, &group);
    MPI_Group_free(&world);
    return group;
}

int main(int argc, char **argv)
{
    MPI_Win window;
    int *cell = NULL;
    start(argc, argv);
    int right = (rank + 1) % ranks;
    int left = (rank + ranks - 1) % ranks;
    MPI_Group targets = group_of(right);
    MPI_Group origins = group_of(chosen("same-side") ? right : left);
    MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &window);
    MPI_Win_post(origins, 0, window);
    MPI_Win_start(targets, 0, window); /* HERE: same-side */
    MPI_Put(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, window);
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    MPI_Win_free(&window);
    MPI_Group_free(&targets);
    MPI_Group_free(&origins);
    return MPI_Finalize();
}
