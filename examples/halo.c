/* Heat spreads along a rod that is cut into one piece for each rank. The left end is kept hot and the right
 * end is insulated. Wrong on purpose: on two or more ranks it hangs in its first step.
 *
 *     mpicc -g halo.c -o halo
 *     parlens run -n 4 ./halo
 */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum {
    CELLS = 64,
    STEPS = 1000
};
enum {
    LEFT_GHOST = 0,
    FIRST = 1,
    LAST = CELLS,
    RIGHT_GHOST = CELLS + 1,
    WIDTH = CELLS + 2
};
enum {
    TAG_RIGHTWARD = 500,
    TAG_LEFTWARD = 600
};

static const double HOT_END = 100.0;
static const double DIFFUSIVITY = 0.25;

/* Fills the ghost cells with the neighbours' edge cells. */
static void exchange(double *rod, int left, int right, MPI_Comm comm)
{
    MPI_Request sends[2];
    MPI_Status statuses[2];
    MPI_Isend(&rod[FIRST], 1, MPI_DOUBLE, left, TAG_LEFTWARD, comm, &sends[0]);
    MPI_Isend(&rod[LAST], 1, MPI_DOUBLE, right, TAG_RIGHTWARD, comm, &sends[1]);
    if (right != MPI_PROC_NULL) {
        MPI_Recv(&rod[LEFT_GHOST], 1, MPI_DOUBLE, left, TAG_RIGHTWARD, comm, MPI_STATUS_IGNORE);
        MPI_Recv(&rod[RIGHT_GHOST], 1, MPI_DOUBLE, right, TAG_LEFTWARD, comm, MPI_STATUS_IGNORE);
    } else {
        /* The fault: what comes from the left travels rightward, so this should be TAG_RIGHTWARD. */
        MPI_Recv(&rod[LEFT_GHOST], 1, MPI_DOUBLE, left, TAG_LEFTWARD, comm, MPI_STATUS_IGNORE);
        rod[RIGHT_GHOST] = rod[LAST];
    }
    MPI_Waitall(2, sends, statuses);
}

/* Advances this rank's piece by one step and returns the heat in it. */
static double diffuse(double *rod)
{
    double before[WIDTH];
    double heat = 0;
    memcpy(before, rod, sizeof before);
    for (int i = FIRST; i <= LAST; i++) {
        rod[i] += DIFFUSIVITY * (before[i - 1] - 2 * before[i] + before[i + 1]);
        heat += rod[i];
    }
    return heat;
}

int main(int argc, char **argv)
{
    int rank = 0;
    int size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int right = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;

    double rod[WIDTH] = {0};
    double total_heat = 0;
    if (rank == 0)
        rod[LEFT_GHOST] = HOT_END;
    for (int step = 0; step < STEPS; step++) {
        exchange(rod, left, right, MPI_COMM_WORLD);
        double heat = diffuse(rod);
        MPI_Allreduce(&heat, &total_heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }

    if (rank == 0)
        printf("heat in the rod after %d steps: %.3f\n", STEPS, total_heat);
    MPI_Finalize();
    return 0;
}
