/* Two ranks start and end MPI. A few calls are allowed at any time, and MPI_Finalize may be left to atexit.
 */
#include "scenario.h"

static void make_calls_that_are_always_allowed(void)
{
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int first;
    int second;
    MPI_Initialized(&first);
    MPI_Finalized(&first);
    MPI_Get_version(&first, &second);
    MPI_Get_library_version(library, &first);
}

static void finalize(void)
{
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    read_choice(argc, argv);
    make_calls_that_are_always_allowed();
    if (chosen("before-init"))
        MPI_Comm_rank(MPI_COMM_WORLD, &rank); /* HERE: before-init */
    start(argc, argv);
    MPI_Barrier(MPI_COMM_WORLD);
    if (chosen("atexit"))
        return atexit(finalize);
    if (chosen("all-return") || (rank == 1 && chosen("return")))
        return 0;
    if (rank == 1 && chosen("exit"))
        exit(3);
    if (rank == 1 && chosen("quick-exit"))
        _exit(0);
    MPI_Finalize();
    make_calls_that_are_always_allowed();
    if (rank == 1 && chosen("after-finalize"))
        MPI_Barrier(MPI_COMM_WORLD); /* HERE: after-finalize */
    return 0;
}
