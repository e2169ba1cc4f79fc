/* A vectorised loop reads some columns of a matrix while others are being received. */
#include "scenario.h"

enum {
    ROWS = 512,
    COLUMNS = 4
};

static double matrix[ROWS * COLUMNS];
static double sums[2 * ROWS];

static __attribute__((noinline)) void add_outer_columns(double *restrict into, const double *restrict from)
{
    for (size_t row = 0; row < ROWS; row++)
        into[row] = from[row * COLUMNS] + from[row * COLUMNS + COLUMNS - 1];
}

int main(int argc, char **argv)
{
    start(argc, argv);
    MPI_Datatype inner_columns;
    MPI_Type_vector(ROWS, 2, COLUMNS, MPI_DOUBLE, &inner_columns);
    MPI_Type_commit(&inner_columns);
    MPI_Request request;
    MPI_Irecv(&matrix[1], 1, inner_columns, 1 - rank, TAG, MPI_COMM_WORLD, &request);
    add_outer_columns(sums, matrix);
    if (chosen("inner"))
        sums[0] = *(volatile double *)&matrix[1];
    MPI_Send(sums, 2 * ROWS, MPI_DOUBLE, 1 - rank, TAG, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&inner_columns);
    MPI_Finalize();
    return 0;
}
